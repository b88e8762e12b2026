// SPDX-License-Identifier: GPL-2.0
/*
 * What does one sample cost? Time a user-mode loop with the TSC, from before an
 * event is enabled to after it is disabled, and take off the same run without
 * the event. The ring holds every sample, and is read only afterwards.
 *
 * On hardware the result is in cycles at the TSC's rate. Under pmuvm the TSC
 * counts instructions, so it is the kernel's instructions.
 *
 *	overhead [-n SAMPLES] [CASE]...	measure these cases, or all that can run
 *	overhead -l ITERATIONS		only time a loop, for perf record to sample
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <x86intrin.h>

#include "../../kselftest.h"
#include "lib/machine.h"
#include "lib/system.h"
#include "lib/workloads.h"

#define DEFAULT_SAMPLES	10000
#define MAX_SAMPLES	50000
#define RING_PAGES	4096
#define MAX_EVENTS	4
#define HARDWARE_ROUNDS	9

#define PERIOD		4001
#define LOAD_PERIOD	1000
#define IBS_PERIOD	8000
#define CLOCK_PERIOD	20000

#define SWEEP_SIZE	(64 << 20)
#define LINE_SIZE	64

enum source { PEBS, PEBS_LOADS, IBS, COUNTER, CLOCK };

static const struct bench_case {
	const char *name;
	enum source source;
	int nr_events;
	bool regs;
	bool unbatched;
} cases[] = {
	{ "fixed",	PEBS,		.nr_events = 1 },
	{ "regs",	PEBS,		.nr_events = 1, .regs = true },
	{ "mem",	PEBS_LOADS,	.nr_events = 1 },
	{ "four",	PEBS,		.nr_events = MAX_EVENTS },
	{ "single",	PEBS,		.nr_events = 1, .regs = true, .unbatched = true },
	{ "ibs",	IBS,		.nr_events = 1, .regs = true },
	{ "imprecise",	COUNTER,	.nr_events = 1 },
	{ "software",	CLOCK,		.nr_events = 1 },
};

struct measurement {
	__u64 ticks;
	__u64 nmis;
	size_t samples;
};

/* Of all CPUs together. */
static __u64 count_nmis(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	char *line = NULL, *at, *end;
	size_t size = 0;
	__u64 sum = 0;

	if (!file)
		err(KSFT_FAIL, "/proc/interrupts");
	while (getline(&line, &size, file) > 0) {
		at = strstr(line, "NMI:");
		if (!at)
			continue;
		for (at += strlen("NMI:");; at = end) {
			sum += strtoull(at, &end, 10);
			if (end == at)
				break;
		}
	}
	free(line);
	fclose(file);
	return sum;
}

/* Let the kernel finish what came before: above all, freeing the last ring after RCU. */
static void settle(void)
{
	fflush(stdout);
	usleep(200 * 1000);
}

static bool can_run(const struct bench_case *bench)
{
	switch (bench->source) {
	case PEBS:
		return machine.pebs && (bench->nr_events == 1 || machine.format >= 1);
	case PEBS_LOADS:
		return machine.pebs && machine.format >= 1;
	case IBS:
		return machine.ibs;
	case COUNTER:
		return machine.pebs || machine.ibs;
	default:
		return true;
	}
}

static struct perf_event_attr attr_of(const struct bench_case *bench, int index)
{
	struct perf_event_attr attr;

	switch (bench->source) {
	case PEBS:
		/* Periods that differ keep the events from sharing their records. */
		attr = instructions_attr(PERIOD * bench->nr_events + 6 * index);
		break;
	case PEBS_LOADS:
		attr = loads_attr(LOAD_PERIOD);
		break;
	case IBS:
		/* Older kernels refuse every exclusion, and both sides must do the same work. */
		attr = instructions_attr(IBS_PERIOD);
		attr.exclude_kernel = 0;
		attr.exclude_hv = 0;
		attr.exclude_guest = 0;
		break;
	case COUNTER:
		attr = event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, PERIOD);
		break;
	default:
		attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, CLOCK_PERIOD);
		break;
	}

	attr.sample_type |= PERF_SAMPLE_TIME;
	if (bench->nr_events == 1)
		attr.sample_type &= ~(__u64)PERF_SAMPLE_IDENTIFIER;
	if (bench->regs) {
		attr.sample_type |= PERF_SAMPLE_REGS_INTR;
		attr.sample_regs_intr = REGS_PEBS;
	}
	/* Any wakeup_events stops batching; this one never costs a wakeup. */
	if (bench->unbatched)
		attr.wakeup_events = 1 << 30;
	return attr;
}

static __u64 iterations_for(const struct bench_case *bench, __u64 samples)
{
	__u64 events = samples * attr_of(bench, 0).sample_period / bench->nr_events;

	/* An iteration makes one load. */
	return bench->source == PEBS_LOADS ? events : events / PLANTED_STEPS;
}

static struct measurement time_loop(struct event *events, int nr, __u64 iterations)
{
	struct measurement result = {};

	settle();
	result.nmis = -count_nmis();
	result.ticks = -__rdtsc();
	for (int i = 0; i < nr; i++)
		event_enable(&events[i]);
	planted_loop(iterations, 1);
	for (int i = 0; i < nr; i++)
		event_disable(&events[i]);
	result.ticks += __rdtsc();
	result.nmis += count_nmis();
	return result;
}

static struct measurement time_sampled_loop(const struct bench_case *bench, __u64 iterations)
{
	struct event events[MAX_EVENTS], leader = { .fd = -1 };
	struct measurement result;
	struct recording rec = {};

	for (int i = 0; i < bench->nr_events; i++) {
		struct perf_event_attr attr = attr_of(bench, i);

		if (bench->source == PEBS_LOADS)
			errno = -open_loads(events, &leader, &attr, RING_PAGES);
		else if (!i)
			errno = -event_open_self(events, &attr, RING_PAGES);
		else
			errno = -(event_open(&events[i], &attr, 0, -1, NULL) ?:
				  event_redirect(&events[i], events));
		if (errno)
			err(KSFT_FAIL, "%s: cannot open the event", bench->name);
	}

	result = time_loop(events, bench->nr_events, iterations);

	if (recording_read(&rec, events))
		errx(KSFT_FAIL, "%s: the ring is malformed", bench->name);
	if (!rec.nr || rec.lost || rec.throttles)
		errx(KSFT_FAIL, "%s: %zu samples, %llu lost, throttled %u times", bench->name,
		     rec.nr, rec.lost, rec.throttles);
	result.samples = rec.nr;

	recording_clear(&rec);
	for (int i = bench->nr_events; i--;)
		event_close(&events[i]);
	event_close(&leader);
	return result;
}

static void measure(const struct bench_case *bench, __u64 samples)
{
	__u64 iterations = iterations_for(bench, samples), bare = -1;
	struct measurement best = { .ticks = -1 };

	/* Noise on hardware only ever adds, so the least of several rounds is the best guess. */
	for (int round = machine.modelled ? 1 : HARDWARE_ROUNDS; round; round--) {
		struct measurement without = time_loop(NULL, 0, iterations);
		struct measurement with = time_sampled_loop(bench, iterations);

		if (without.ticks < bare)
			bare = without.ticks;
		if (with.ticks < best.ticks)
			best = with;
	}
	printf("%-10s %8zu samples %8llu NMIs %10.1f %s per sample\n", bench->name, best.samples,
	       best.nmis, ((double)best.ticks - bare) / best.samples,
	       machine.modelled ? "instructions" : "cycles");
}

/* 64 instructions an iteration, among them a load and a store that miss the caches. */
static void __attribute__((noinline, noclone)) sweep(char *buffer, __u64 iterations)
{
	__u64 offset = 0;

	asm volatile("1:	mov (%[buffer], %[offset]), %%rax\n"
		     "		mov %%rax, 8(%[buffer], %[offset])\n"
		     "		.rept 58\n"
		     "		nop\n"
		     "		.endr\n"
		     "		add %[line], %[offset]\n"
		     "		and %[mask], %[offset]\n"
		     "		dec %[left]\n"
		     "		jnz 1b"
		     : [offset] "+r" (offset), [left] "+r" (iterations)
		     : [buffer] "r" (buffer), [line] "i" (LINE_SIZE), [mask] "i" (SWEEP_SIZE - 1)
		     : "rax", "memory");
}

static int time_sweep(__u64 iterations)
{
	char *buffer = mmap(NULL, SWEEP_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	__u64 nmis, ns, ticks;

	if (buffer == MAP_FAILED)
		err(KSFT_FAIL, "mmap");
	settle();
	nmis = -count_nmis();
	ns = -now_ns();
	ticks = -__rdtsc();
	sweep(buffer, iterations);
	ticks += __rdtsc();
	ns += now_ns();
	nmis += count_nmis();
	printf("sweep %llu ticks %llu NMIs %llu ns\n", ticks, nmis, ns);
	return KSFT_PASS;
}

static const struct bench_case *find_case(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (strcmp(cases[i].name, name))
			continue;
		if (!can_run(&cases[i]))
			errx(KSFT_FAIL, "this machine cannot run '%s'", name);
		return &cases[i];
	}
	fprintf(stderr, "There is no case '%s'. Choose from:", name);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		fprintf(stderr, " %s", cases[i].name);
	fprintf(stderr, "\n");
	exit(KSFT_FAIL);
}

static __u64 number(const char *text, __u64 most)
{
	char *end;
	__u64 value = strtoull(text, &end, 10);

	if (*end || !value || value > most)
		errx(KSFT_FAIL, "'%s' is not between 1 and %llu", text, most);
	return value;
}

static struct limits saved_limits;

static void restore_limits(void)
{
	limits_set(&saved_limits);
}

int main(int argc, char **argv)
{
	__u64 samples = DEFAULT_SAMPLES;
	int option;

	while ((option = getopt(argc, argv, "n:l:")) != -1) {
		if (option == 'l')
			return time_sweep(number(optarg, 1ULL << 40));
		if (option != 'n')
			errx(KSFT_FAIL, "usage: [-n SAMPLES] [CASE]... | -l ITERATIONS");
		samples = number(optarg, MAX_SAMPLES);
	}

	machine_probe();
	pin_to_cpu(machine.cpu);
	saved_limits = limits_get();
	if (limit_sample_rate(100 * 1000 * 1000))
		errx(KSFT_SKIP, "only root can lift the limit on the sample rate");
	atexit(restore_limits);

	for (int i = optind; i < argc; i++)
		measure(find_case(argv[i]), samples);
	for (size_t i = 0; optind == argc && i < ARRAY_SIZE(cases); i++) {
		if (can_run(&cases[i]))
			measure(&cases[i], samples);
	}
	return KSFT_PASS;
}
