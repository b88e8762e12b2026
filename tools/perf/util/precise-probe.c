// SPDX-License-Identifier: GPL-2.0
/*
 * Why an event is not precise. An errno does not tell: ENOENT, EINVAL and
 * EOPNOTSUPP each stand for several causes, which differ between the vendors.
 * So ask the kernel simpler questions, one difference at a time.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/string.h>
#include "perf-sys.h"
#include "pmus.h"
#include "precise-info.h"
#include "precise-probe.h"

/* Long enough for every PMU's lower limit, and a multiple of 16 for IBS. */
#define PROBE_PERIOD	0x100000

static int local_try_open(struct perf_event_attr *attr)
{
	int fd = sys_perf_event_open(attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return -errno;
	close(fd);
	return 0;
}

/**
 * precise_machine__local - the machine that perf runs on
 *
 * Return: the machine.
 */
struct precise_machine precise_machine__local(void)
{
	return (struct precise_machine) {
		.try_open = local_try_open,
		.has_ibs = perf_pmus__find("ibs_op"),
	};
}

/**
 * precise_machine__is_virtual - does perf run in a virtual machine?
 *
 * Return: true if the CPU or the hypervisor admits to it.
 */
bool precise_machine__is_virtual(void)
{
	bool virtual = !access("/sys/hypervisor/type", F_OK);
	FILE *cpuinfo = fopen("/proc/cpuinfo", "r");
	char *line = NULL;
	size_t size = 0;

	if (!cpuinfo)
		return virtual;

	while (getline(&line, &size, cpuinfo) > 0) {
		if (strstarts(line, "flags")) {
			virtual |= !!strstr(line, " hypervisor");
			break;
		}
	}
	free(line);
	fclose(cpuinfo);
	return virtual;
}

/* The event that needs the least permission. */
static struct perf_event_attr plain_event(u32 type, u64 config)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = type,
		.config = config,
		.disabled = 1,
		.exclude_kernel = 1,
	};

	return attr;
}

static bool denied(int err)
{
	return err == -EACCES || err == -EPERM;
}

/**
 * precise_machine__knows_exact_only - does the kernel have attr.exact_only?
 * @machine: the machine
 *
 * Return: false if the bit is still reserved there.
 */
bool precise_machine__knows_exact_only(const struct precise_machine *machine)
{
	struct perf_event_attr attr = plain_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	attr.exact_only = 1;
	return machine->try_open(&attr) != -EINVAL;
}

/**
 * precise_machine__obstacle - what keeps this machine from any precise sampling
 * @machine: the machine
 *
 * Return: PRECISE_NO_PERMISSION, PRECISE_NO_PMU or PRECISE_NO_SAMPLING; or
 * PRECISE_UNEXPLAINED if it can sample precisely.
 */
enum precise_obstacle precise_machine__obstacle(const struct precise_machine *machine)
{
	struct perf_event_attr attr = plain_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	int err = machine->try_open(&attr);

	if (denied(err))
		return PRECISE_NO_PERMISSION;
	if (machine->has_ibs)
		return PRECISE_UNEXPLAINED;
	if (err == -ENOENT || err == -ENODEV || err == -ENXIO)
		return PRECISE_NO_PMU;
	if (err)
		return PRECISE_UNEXPLAINED;

	attr.sample_period = PROBE_PERIOD;
	attr.precise_ip = 1;
	return machine->try_open(&attr) ? PRECISE_NO_SAMPLING : PRECISE_UNEXPLAINED;
}

/* The event itself, without the options that perf record adds to it. */
static int try_bare(const struct precise_machine *machine, const struct perf_event_attr *full,
		    unsigned int level, bool exact_only)
{
	struct perf_event_attr attr = plain_event(full->type, full->config);

	attr.config1 = full->config1;
	attr.config2 = full->config2;
	attr.exclude_user = full->exclude_user;
	attr.exclude_kernel = full->exclude_kernel;
	attr.sample_period = PROBE_PERIOD;
	attr.precise_ip = level;
	attr.exact_only = exact_only;
	return machine->try_open(&attr);
}

/**
 * precise_machine__diagnose - find out why an event is not what was asked for
 * @machine: the machine
 * @req: the event
 * @best: set to the highest level that the event has, up to the one asked for
 *
 * Return: the obstacle.
 */
enum precise_obstacle precise_machine__diagnose(const struct precise_machine *machine,
						const struct precise_request *req,
						unsigned int *best)
{
	const struct perf_event_attr *attr = req->attr;
	unsigned int top = req->level == PRECISE_HIGHEST ? 3 : req->level;
	enum precise_obstacle general;
	int err;

	*best = 0;
	if (!req->core && !req->ibs)
		return PRECISE_UNEXPLAINED;

	general = precise_machine__obstacle(machine);
	if (general == PRECISE_NO_PMU)
		return general;
	if (!top && !req->ibs)
		return PRECISE_UNEXPLAINED;
	if (general != PRECISE_UNEXPLAINED)
		return general;

	if (req->ibs && (attr->exclude_kernel || attr->exclude_user) &&
	    !precise_machine__knows_exact_only(machine))
		return PRECISE_NO_EXCLUDE;

	err = try_bare(machine, attr, 0, false);
	if (err)
		return denied(err) ? PRECISE_NO_PERMISSION : PRECISE_UNEXPLAINED;

	/* IBS has a level 3 only together with exact_only. */
	for (*best = top; *best; (*best)--) {
		if (!try_bare(machine, attr, *best, req->ibs && attr->exact_only))
			break;
	}

	if (top && !*best)
		return PRECISE_NOT_THIS_EVENT;
	if (*best < top && req->level != PRECISE_HIGHEST)
		return PRECISE_NOT_THIS_LEVEL;
	if (attr->exact_only && try_bare(machine, attr, *best, true))
		return PRECISE_NEVER_EXACT;
	return PRECISE_OTHER_OPTIONS;
}
