// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "machine.h"
#include "system.h"

#define INTEL_INSTRUCTIONS	0x00c0
#define INTEL_LOAD_LATENCY	0x01cd
#define INTEL_LOADS		0x81d0
#define INTEL_STORES		0x82d0
#define NEHALEM_LOAD_LATENCY	0x100b
#define FORMAT5_STORES		0x02cd
#define FORMAT5_LOADS_AUX	0x8203
#define AMD_OPS			0x00c1

#define LOWEST_LATENCY		3

struct machine machine;

/* The kernel tells the format only in its log, but it does name the microarchitecture. */
static int pebs_format(const char *name)
{
	static const char * const names[] = {
		" core2 bonnell ",
		" nehalem westmere sandybridge ivybridge ",
		" haswell broadwell silvermont knights-landing ",
		" skylake goldmont goldmont_plus ",
		" icelake Tremont ",
	};
	char word[72];
	int format;

	snprintf(word, sizeof(word), " %s ", name);
	for (format = 0; format < 5; format++) {
		if (strstr(names[format], word))
			break;
	}
	return format;
}

static void choose_cpus(void)
{
	char line[64];
	int first = 0, last = 0;

	if (!read_line(PMU_DIR "cpu_core/cpus", line, sizeof(line)) ||
	    !read_line("/sys/devices/system/cpu/online", line, sizeof(line))) {
		if (sscanf(line, "%d-%d", &first, &last) != 2)
			last = first;
	}

	/* CPU 0 cannot go offline. */
	machine.cpu = last;
	machine.other_cpu = first < last ? first : -1;
}

__u64 machine_cap(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PMU_DIR "%s/caps/%s", machine.pmu, name);
	return read_number(path, 0);
}

static bool opens(const struct perf_event_attr *attr)
{
	struct event event;
	int err = event_open(&event, attr, 0, -1, NULL);

	event_close(&event);
	return !err;
}

bool machine_probe(void)
{
	const char *skid = getenv("PMUVM_SKID");
	struct perf_event_attr attr, loads;
	char path[PATH_MAX], name[64];

	machine.pmu = pmu_type("cpu_core") >= 0 ? "cpu_core" : "cpu";
	machine.modelled = getenv("PMUVM_CPU");
	machine.skid = skid && *skid ? atoi(skid) : -1;
	machine.precise = 2;
	choose_cpus();

	machine.ibs = pmu_type("ibs_op") >= 0;
	if (machine.ibs)
		return true;

	snprintf(path, sizeof(path), PMU_DIR "%s/caps/pmu_name", machine.pmu);
	if (read_line(path, name, sizeof(name)))
		return false;

	/* caps/max_precise reads 0 until an event has been opened, so ask by opening. */
	for (; machine.precise; machine.precise--) {
		attr = instructions_attr(100003);
		/* In a KVM guest, few events other than those of memory are precise. */
		loads = attr;
		loads.config = INTEL_LOADS;
		if (opens(&attr) || opens(&loads)) {
			machine.pebs = true;
			machine.format = pebs_format(name);
			machine.basic_records = machine.format >= 4 && !opens(&attr);
			break;
		}
	}
	return machine.pebs;
}

static struct perf_event_attr precise_attr(__u32 type, __u64 config, __u64 period)
{
	struct perf_event_attr attr = event_attr(type, config, period);

	attr.precise_ip = machine.precise;
	if (machine.ibs)
		attr.sample_period &= ~15ULL;
	return attr;
}

struct perf_event_attr instructions_attr(__u64 period)
{
	return precise_attr(PERF_TYPE_RAW, machine.ibs ? AMD_OPS : INTEL_INSTRUCTIONS, period);
}

struct perf_event_attr cycles_attr(__u64 period)
{
	return precise_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, period);
}

struct perf_event_attr loads_attr(__u64 period)
{
	struct perf_event_attr attr = instructions_attr(period);

	if (machine.pebs) {
		attr.config = machine.format == 1 ? NEHALEM_LOAD_LATENCY : INTEL_LOAD_LATENCY;
		attr.config1 = LOWEST_LATENCY;
	}
	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT;
	return attr;
}

struct perf_event_attr stores_attr(__u64 period)
{
	struct perf_event_attr attr = instructions_attr(period);

	if (machine.pebs)
		attr.config = machine.format >= 5 ? FORMAT5_STORES : INTEL_STORES;
	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	return attr;
}

int open_loads(struct event *event, struct event *leader, const struct perf_event_attr *attr,
	       size_t pages)
{
	struct perf_event_attr aux = event_attr(PERF_TYPE_RAW, FORMAT5_LOADS_AUX, 0);
	char path[PATH_MAX];

	*leader = (struct event) { .fd = -1 };
	snprintf(path, sizeof(path), PMU_DIR "%s/events/mem-loads-aux", machine.pmu);
	if (access(path, F_OK))
		return event_open_self(event, attr, pages);

	aux.disabled = 0;
	return event_open(leader, &aux, 0, -1, NULL) ?:
	       event_open(event, attr, 0, -1, leader) ?:
	       event_map(event, pages);
}

static int read_cache_file(int index, const char *name, char *line, size_t size)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/cache/index%d/%s",
		 machine.cpu, index, name);
	return read_line(path, line, size);
}

size_t cache_size(int level)
{
	char line[32];

	for (int i = 0; !read_cache_file(i, "level", line, sizeof(line)); i++) {
		if (atoi(line) != level)
			continue;
		if (read_cache_file(i, "type", line, sizeof(line)) || !strcmp(line, "Instruction"))
			continue;
		if (!read_cache_file(i, "size", line, sizeof(line)))
			return strtoul(line, NULL, 10) << 10;
	}
	return 0;
}
