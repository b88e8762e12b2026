// SPDX-License-Identifier: GPL-2.0
/*
 * A cgroup's event that fails leaves the CPU's other events counting.
 *
 * Where this test fails the PMU stays off, so it shares its machine with no other.
 */
// pmuvm: --cpu icelake --smp 1
#include <sys/syscall.h>

#include "precise.h"

#define CGROUP		CGROUP_ROOT "/precise-cgroup"
#define ITERATIONS	10000

FIXTURE(cgroup) {
	int fd;
};

FIXTURE_SETUP(cgroup)
{
	self->fd = cgroup_open(CGROUP);
	if (self->fd < 0)
		SKIP(return, "needs cgroup2 at " CGROUP_ROOT);
}

FIXTURE_TEARDOWN(cgroup)
{
	write_number(CGROUP_ROOT CGROUP_PROCS, 0);
	rmdir(CGROUP);
}

TEST_F(cgroup, a_pinned_event_that_does_not_fit_stops_no_other)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0);
	struct event other;
	__u64 before;
	int misfit;

	attr.disabled = 0;
	attr.pinned = 1;
	ASSERT_OK(event_open(&other, &attr, -1, machine.cpu, NULL));
	attr.exclusive = 1;
	misfit = syscall(__NR_perf_event_open, &attr, self->fd, machine.cpu, -1,
			 PERF_FLAG_PID_CGROUP);
	ASSERT_GE(misfit, 0);
	ASSERT_EQ(sizeof(before), read(misfit, &before, sizeof(before)));

	/* The event is first tried as the CPU enters the cgroup; in error, it reads as empty. */
	ASSERT_OK(write_number(CGROUP CGROUP_PROCS, 0));
	ASSERT_EQ(0, read(misfit, &before, sizeof(before)));

	before = event_count(&other);
	planted_loop(ITERATIONS, TAG);
	EXPECT_GE(event_count(&other) - before, ITERATIONS * PLANTED_STEPS);
}

int main(int argc, char **argv)
{
	precise_probe();
	return precise_run(argc, argv);
}
