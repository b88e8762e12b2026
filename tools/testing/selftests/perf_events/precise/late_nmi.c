// SPDX-License-Identifier: GPL-2.0
/* A batch leaves a quarter of the PEBS buffer for the records that come before its NMI does. */
// pmuvm: --cpu core2 --skid 8000 --truth
// pmuvm: --cpu nehalem --skid 8000 --truth
// pmuvm: --cpu haswell --skid 8000 --truth
// pmuvm: --cpu skylake --skid 8000 --truth
// pmuvm: --cpu icelake --skid 8000 --truth
// pmuvm: --cpu sapphirerapids --skid 8000 --truth
#include "precise.h"

#define MIN_SKID	8000	/* for a period that every CPU accepts */
#define QUARTERS	40

/* The most records that were made between a request for an interrupt and that interrupt. */
static size_t longest_wait(const struct truth *truth)
{
	size_t longest = 0;

	for_each_truth(nmi, truth, TRUTH_INTERRUPT) {
		size_t records = 0;

		for_each_truth(t, truth, TRUTH_PEBS)
			records += t->seq > nmi->cause && t->seq < nmi->seq;
		if (records > longest)
			longest = records;
	}
	return longest;
}

TEST(a_late_nmi_loses_no_record)
{
	/* Without XMM registers, no record is larger than those of format 3. */
	const size_t spare = pebs_spare_records(machine.format < 3 ? machine.format : 3);
	const __u64 period = machine.skid / spare - stride(0);
	struct perf_event_attr attr = planted_attr(period, true);
	struct recording rec = {};
	struct event event;
	struct truth truth;
	size_t skipped = 0;

	NEED_TRUTH();
	ASSERT_OK(event_open_self(&event, &attr, 8 * RING_PAGES));
	ASSERT_OK(truth_begin(&truth));
	ASSERT_OK(event_enable(&event));
	planted_loop(iterations_for(QUARTERS * spare, period), TAG);
	ASSERT_OK(event_disable(&event));
	ASSERT_OK(truth_end(&truth));
	ASSERT_OK(recording_read(&rec, &event));

	for_each_truth(t, &truth, TRUTH_PEBS)
		skipped += !!(t->flags & TRUTH_F_SKIPPED);
	EXPECT_GE(longest_wait(&truth), spare);
	EXPECT_EQ(0, skipped);
	EXPECT_EQ(truth_count(&truth, TRUTH_PEBS, ANY_COUNTER), rec.nr);
}

int main(int argc, char **argv)
{
	precise_probe();
	if (!machine.pebs || machine.skid < MIN_SKID)
		ksft_exit_skip("needs PEBS, and pmuvm --skid %d\n", MIN_SKID);
	return precise_run(argc, argv);
}
