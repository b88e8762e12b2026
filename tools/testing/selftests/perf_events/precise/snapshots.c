// SPDX-License-Identifier: GPL-2.0
/* Where records hold counts, a group's samples batch and have those of their own instant. */
// pmuvm: --cpu lunarlake --smp 4 --truth
// pmuvm: --cpu lunarlake --smp 4 --truth -- taskset -c 3
// pmuvm: --cpu pantherlake --smp 4 --truth
// pmuvm: --cpu pantherlake --smp 4 --truth -- taskset -c 3
#include "precise.h"

#define SLOW_RATE	10000	/* samples a second */
#define CLOCK_PERIOD	10000	/* nanoseconds */
#define SLOW_PERIOD	18013	/* leaves it to the clock to reach that rate */

FIXTURE(snapshots)
{
	struct event leader, member;
	struct recording rec;
};

FIXTURE_VARIANT(snapshots)
{
	bool batched;
	__u64 member_period;
};

FIXTURE_VARIANT_ADD(snapshots, batched) { .batched = true };
FIXTURE_VARIANT_ADD(snapshots, unbatched) {};
FIXTURE_VARIANT_ADD(snapshots, member_overflows) { .batched = true, .member_period = 5003 };

FIXTURE_SETUP(snapshots)
{
	struct perf_event_attr attr = planted_attr(PERIOD, variant->batched);
	struct perf_event_attr member = generic_attr(PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
						     variant->member_period);

	if (machine.format < 6)
		SKIP(return, "needs counter snapshots");

	attr.sample_type |= PERF_SAMPLE_READ;
	attr.read_format = PERF_FORMAT_GROUP;
	member.disabled = 0;
	ASSERT_OK(event_open_self(&self->leader, &attr, RING_PAGES));
	ASSERT_OK(event_open(&self->member, &member, 0, -1, &self->leader));
}

FIXTURE_TEARDOWN(snapshots)
{
}

TEST_F(snapshots, each_sample_has_the_counts_of_its_instruction)
{
	const __u64 iterations = iterations_for(MANY_RECORDS, PERIOD);
	struct ledger ledger;
	__u64 counts[3];

	planted_window(iterations);
	ASSERT_OK(recording_read(&self->rec, &self->leader));
	ledger = check_ledger(_metadata, &self->leader, &self->rec);
	EXPECT_EQ(variant->batched, ledger.batching);
	EXPECT_NEAR(MANY_RECORDS, self->rec.nr, noise(MANY_RECORDS));

	/* The number of events comes first. An iteration's last instruction is its branch. */
	for_each_sample(s, &self->rec) {
		__u64 position = sample_position(s);

		ASSERT_EQ(2, s->read[0]);
		EXPECT_NEAR(WINDOW_PROLOGUE + position, s->read[1], noise(position));
		EXPECT_NEAR(position / PLANTED_STEPS, s->read[2], noise(position));
		ASSERT_TRUE(__test_passed(_metadata));
	}

	ASSERT_EQ(sizeof(counts), read(self->leader.fd, counts, sizeof(counts)));
	EXPECT_NEAR(window_instructions(iterations), counts[1], noise(counts[1]));
	EXPECT_NEAR(iterations + 2, counts[2], noise(counts[2]));
}

/* Architectural PEBS has 32 bits for it, and would wrap this period round to PERIOD. */
TEST_F(snapshots, a_period_beyond_the_reload_field_is_kept)
{
	ASSERT_OK(event_enable(&self->leader));
	planted_loop(iterations_for(FEW_RECORDS, PERIOD), TAG);
	ASSERT_OK(event_disable(&self->leader));
	ASSERT_OK(event_set_period(&self->leader, _BITULL(32) + PERIOD));
	ASSERT_OK(event_enable(&self->leader));
	planted_loop(iterations_for(MANY_RECORDS, PERIOD), TAG + 1);
	ASSERT_OK(event_disable(&self->leader));
	ASSERT_OK(recording_read(&self->rec, &self->leader));

	EXPECT_GE(count_tagged(&self->rec, &self->leader, TAG), FEW_RECORDS - 1);
	EXPECT_LE(count_tagged(&self->rec, &self->leader, TAG + 1), 1);
}

FIXTURE(throttled) {};

FIXTURE_VARIANT(throttled)
{
	__u64 period;
};

FIXTURE_VARIANT_ADD(throttled, by_its_records) { .period = PERIOD };
FIXTURE_VARIANT_ADD(throttled, by_a_timer) { .period = SLOW_PERIOD };

FIXTURE_SETUP(throttled)
{
	if (machine.format < 6)
		SKIP(return, "needs counter snapshots");
	ASSERT_OK(limit_sample_rate(SLOW_RATE));
}

FIXTURE_TEARDOWN_PARENT(throttled)
{
	limit_sample_rate(UNTHROTTLED);
}

/* The leader is stopped first, while the member's records wait with counts of both. */
TEST_F(throttled, a_groups_counts_stay_in_step)
{
	struct perf_event_attr branches = generic_attr(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0);
	struct perf_event_attr precise = planted_attr(variant->period, true);
	struct perf_event_attr clock = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK,
						  CLOCK_PERIOD);
	struct event leader, member, timer;
	struct recording rec = {};
	struct ledger ledger;
	__u64 last = 0;

	precise.sample_type |= PERF_SAMPLE_READ;
	precise.read_format = PERF_FORMAT_GROUP;
	precise.disabled = 0;
	clock.disabled = 0;
	ASSERT_OK(event_open(&leader, &branches, 0, -1, NULL));
	ASSERT_OK(event_open(&member, &precise, 0, -1, &leader));
	ASSERT_OK(event_map(&member, RING_PAGES));
	ASSERT_OK(event_open(&timer, &clock, 0, -1, &leader));

	ASSERT_OK(event_enable(&leader));
	planted_loop(iterations_for_ms(30), TAG);
	ASSERT_OK(event_disable(&leader));
	ASSERT_OK(recording_read(&rec, &member));
	ledger = check_ledger(_metadata, &member, &rec);
	EXPECT_TRUE(ledger.batching);
	EXPECT_GT(ledger.delivered, FEW_RECORDS);
	EXPECT_EQ(0, ledger_lost(&ledger));

	/* The way into the loop has more branches than the loop, but is short. */
	for_each_sample(s, &rec) {
		ASSERT_GT(s->read[2], last);
		last = s->read[2];
		EXPECT_NEAR(last / PLANTED_STEPS, s->read[1], PERIOD / PLANTED_STEPS + noise(last));
		ASSERT_TRUE(__test_passed(_metadata));
	}
	EXPECT_LT(last, iterations_for_ms(30) * PLANTED_STEPS / 2);
	EXPECT_NEAR(last / variant->period, ledger.records, 2 + ledger.records / 20);
}

int main(int argc, char **argv)
{
	precise_probe();
	return precise_run(argc, argv);
}
