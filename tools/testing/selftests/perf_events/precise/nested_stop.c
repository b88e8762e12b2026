// SPDX-License-Identifier: GPL-2.0
/*
 * AMD's driver waits for the NMI of a counter that it stops. If that NMI stops
 * the event too, because it is throttled or at its limit, no harm comes of it.
 */
// pmuvm: --cpu zen2 --skid 80000
// pmuvm: --cpu zen4 --skid 80000
#include "precise.h"

/* Later than the 50 us for which disabling the PMU waits, and sooner than twice that. */
#define SKID		80000
#define STEP		4000
#define WARNINGS	"/sys/kernel/warn_count"

TEST(an_nmi_may_stop_an_event_that_is_being_stopped)
{
	struct perf_event_attr attr = instructions_attr(PERIOD);
	long long warnings = read_number(WARNINGS, -1);
	struct recording rec = {};
	struct event event;

	ASSERT_GE(warnings, 0);
	attr.precise_ip = 0;
	ASSERT_OK(event_open_self(&event, &attr, RING_PAGES));

	/* The shorter the run, the further into the stop the NMI comes. */
	for (int steps = SKID; steps > 0; steps -= STEP) {
		ASSERT_OK(event_ioctl(&event, PERF_EVENT_IOC_REFRESH, 1));
		planted_loop(steps / PLANTED_STEPS, TAG);
		ASSERT_OK(event_disable(&event));
	}

	ASSERT_OK(recording_read(&rec, &event));
	TH_LOG("%zu samples", rec.nr);
	EXPECT_GT(rec.nr, 0);
	EXPECT_EQ(warnings, read_number(WARNINGS, -1));
}

int main(int argc, char **argv)
{
	precise_probe();
	if (!machine.ibs || machine.skid != SKID)
		ksft_exit_skip("needs an AMD CPU, and pmuvm --skid %d\n", SKID);
	return precise_run(argc, argv);
}
