// SPDX-License-Identifier: GPL-2.0
/*
 * Not a test, but a tool to compare two kernels and two perfs with.
 *
 *   regs_survey NAME...   says which perf ids this kernel accepts, which of the
 *                         names it takes in a probe event, and what each fetches
 *   regs_survey --spin    spins with known registers for a moment, and lists them
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/spinner.h"

#define SPIN_NS	900000000

static int spin(void)
{
	struct timespec used = {};
	struct spinner spinner;
	clockid_t clock;

	if (spinner_fork(&spinner, NULL) || clock_getcpuclockid(spinner.pid, &clock))
		return 1;

	spinner_release(&spinner);
	while (!used.tv_sec && used.tv_nsec < SPIN_NS && spinner_status(&spinner) < 0) {
		usleep(10000);
		clock_gettime(clock, &used);
	}
	spinner_kill(&spinner);

	printf("loop %#lx\n", (unsigned long)spinner_loop);
	for (int i = 0; i < architecture.nr_regs; i++)
		printf("%s %#llx\n", architecture.regs[i].name,
		       (unsigned long long)spinner_value(i));
	return 0;
}

static const char *verdict(int err)
{
	return err ? strerror(-err) : "accepted";
}

static const char *whose_value(__u64 value)
{
	for (int i = 0; i < architecture.nr_regs; i++) {
		if (value == spinner_value(i))
			return architecture.regs[i].name;
	}

	return value == (unsigned long)spinner_ready ? "the ip" : "a register that is not planted";
}

static int survey(const char * const *names, int nr)
{
	__u64 values[MAX_PROBED];
	const char *taken[MAX_PROBED];
	int nr_taken = 0;

	/* A software event tells a bad id, EINVAL, from one that needs a PMU, EOPNOTSUPP. */
	for (int id = 0; id < 64; id++) {
		printf("REGS_INTR %d: %s\n", id,
		       verdict(try_mask(PERF_SAMPLE_REGS_INTR, 1ULL << id)));
		printf("REGS_USER %d: %s\n", id,
		       verdict(try_mask(PERF_SAMPLE_REGS_USER, 1ULL << id)));
	}

	/* Removing a probe that has been used is slow, so many names share one. */
	for (int i = 0; i < nr; i++) {
		int err = probe_registers(&names[i], 1, NULL);

		if (err)
			printf("%%%s: %s\n", names[i], verdict(err));
		else
			taken[nr_taken++] = names[i];
		if (nr_taken < MAX_PROBED && (i < nr - 1 || !nr_taken))
			continue;

		err = probe_registers(taken, nr_taken, values);
		if (err) {
			fprintf(stderr, "regs_survey: the probe failed: %s\n", strerror(-err));
			return 1;
		}
		for (int j = 0; j < nr_taken; j++)
			printf("%%%s: fetches %s\n", taken[j], whose_value(values[j]));
		nr_taken = 0;
	}

	return 0;
}

int main(int argc, const char * const *argv)
{
	if (!architecture.nr_regs) {
		fprintf(stderr, "regs_survey: no assembly for this architecture\n");
		return 1;
	}
	if (argc == 2 && !strcmp(argv[1], "--spin"))
		return spin();
	if (!can_probe()) {
		fprintf(stderr, "regs_survey: needs root, tracefs and CONFIG_UPROBE_EVENTS\n");
		return 1;
	}

	return survey(argv + 1, argc - 1);
}
