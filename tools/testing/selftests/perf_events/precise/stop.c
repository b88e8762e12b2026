// SPDX-License-Identifier: GPL-2.0
/* A sample whose interrupt is still on its way when the event stops is delivered, once. */
// pmuvm: --cpu haswell --skid 200 --truth
// pmuvm: --cpu icelake --skid 200 --truth
// pmuvm: --cpu zen4 --skid 200 --truth
// pmuvm: --cpu zen4 --skid 1500 --truth
#include "precise.h"

#define STOPS		200
#define STOP_PERIOD	2048
#define RESTARTS	6000
#define BLIND_STEPS	32	/* from a stop's reading of IBS's control register to its writing */

/* How many samples a stop erases is chance, but each must have come too late to be seen. */
static void expect_erased_unseen(struct __test_metadata *_metadata, const struct truth *truth)
{
	for_each_truth(hidden, truth, TRUTH_HIDDEN) {
		const struct pmu_truth *erasure = truth_next(truth, hidden, TRUTH_ERASED);

		EXPECT_LE(erasure->steps - hidden->steps, BLIND_STEPS);
	}
}

TEST(a_sample_that_a_stop_overtakes_is_delivered)
{
	enum pmu_truth_type type = machine.ibs ? TRUTH_IBS_OP : TRUTH_PEBS;
	struct perf_event_attr attr = planted_attr(STOP_PERIOD, false);
	struct recording rec = {};
	struct ledger ledger;
	struct event event;
	struct truth truth;
	size_t made, erased;

	NEED_TRUTH();
	/* Only the kernel runs that close to a stop. */
	attr.exclude_kernel = 0;
	ASSERT_OK(event_open_self(&event, &attr, RING_PAGES));

	/* Runs of many lengths, so that the stops fall all over the period. */
	ASSERT_OK(truth_begin(&truth));
	for (int i = 1; i <= STOPS; i++) {
		ASSERT_OK(event_enable(&event));
		planted_loop(i, TAG);
		ASSERT_OK(event_disable(&event));
	}
	ASSERT_OK(truth_end(&truth));
	ASSERT_OK(recording_read(&rec, &event));

	made = truth_count(&truth, type, ANY_COUNTER);
	erased = truth_count(&truth, TRUTH_ERASED, ANY_COUNTER);
	TH_LOG("%zu of %zu delivered; %zu more were erased", rec.nr, made, erased);
	EXPECT_GT(made, STOPS / 2);
	expect_erased_unseen(_metadata, &truth);

	ledger = check_ledger(_metadata, &event, &rec);
	EXPECT_EQ(made, rec.nr + ledger.lost[PERF_LOST_MALFORMED]);
	EXPECT_LE(ledger.lost[PERF_LOST_MALFORMED], truth_flagged(&truth, TRUTH_F_RIP_INVALID));
	expect_true_records(_metadata, &truth, type, &ledger);
}

static void check_restarts(struct __test_metadata *_metadata, struct perf_event_attr attr,
			   enum pmu_truth_type type)
{
	struct ledger ledger;
	struct event event;
	struct truth truth;

	attr.exclude_kernel = 0;
	ASSERT_OK(event_open(&event, &attr, 0, -1, NULL));

	ASSERT_OK(truth_begin(&truth));
	ASSERT_OK(event_enable(&event));
	for (int i = 0; i < RESTARTS; i++) {
		planted_loop(1 + i % iterations_for(2, attr.sample_period), TAG);
		ASSERT_OK(event_set_period(&event, attr.sample_period));
	}
	ASSERT_OK(event_disable(&event));
	ASSERT_OK(truth_end(&truth));

	ASSERT_OK(event_ledger(&event, &ledger));
	EXPECT_GT(ledger.records, RESTARTS / 2);
	expect_true_records(_metadata, &truth, type, &ledger);
	event_close(&event);
}

/* With a long skid the interrupt comes as late as the next start, and must find nothing. */
TEST(an_interrupt_during_a_restart_repeats_no_sample)
{
	const __u64 period = 2 * STOP_PERIOD;

	NEED_TRUTH();
	check_restarts(_metadata, planted_attr(period, false),
		       machine.ibs ? TRUTH_IBS_OP : TRUTH_PEBS);
	if (machine.ibs) {
		check_restarts(_metadata, event_attr(pmu_type("ibs_fetch"), 0, period),
			       TRUTH_IBS_FETCH);
	}
}

int main(int argc, char **argv)
{
	precise_probe();
	return precise_run(argc, argv);
}
