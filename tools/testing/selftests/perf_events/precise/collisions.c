// SPDX-License-Identifier: GPL-2.0
/*
 * Before format 3, a PEBS record can name counters that did not make it, or none.
 * It is lost as a sample, but must add a period only to the count of its maker.
 */
// pmuvm: --cpu nehalem --truth
// pmuvm: --cpu haswell --truth
#include "precise.h"

#define BUSY_PERIOD	53
#define OTHER_BUSY	60
#define CALL_PERIOD	37
#define NEAR_CALLS	0x02c4	/* BR_INST_RETIRED.NEAR_CALL */

/* Iterations of planted_loop() during which the busy event makes a dozen records. */
#define BETWEEN_CALLS	(12 * BUSY_PERIOD / PLANTED_STEPS)

FIXTURE(collisions) {
	struct event busy;
};

FIXTURE_VARIANT(collisions) {
	bool batched;
};

FIXTURE_VARIANT_ADD(collisions, batched) { .batched = true };
FIXTURE_VARIANT_ADD(collisions, unbatched) {};

static void open_sampler(struct __test_metadata *_metadata, struct event *event,
			 struct perf_event_attr attr, bool batched)
{
	attr.precise_ip = 1;
	if (!batched)
		unbatch(&attr);
	ASSERT_OK(event_open_self(event, &attr, RING_PAGES));
}

FIXTURE_SETUP(collisions)
{
	open_sampler(_metadata, &self->busy, instructions_attr(BUSY_PERIOD), variant->batched);
}

FIXTURE_TEARDOWN(collisions)
{
}

static __u64 collisions_of(struct __test_metadata *_metadata, const struct event *event)
{
	struct ledger ledger;

	ASSERT_OK(event_ledger(event, &ledger));
	return ledger.lost[PERF_LOST_COLLISION];
}

/* An interrupt between one counter's overflow and its record leaves that record no name. */
TEST_F(collisions, an_event_that_never_overflows_gains_nothing)
{
	const __u64 iterations = iterations_for(4 * MANY_RECORDS, BUSY_PERIOD);
	const __u64 instructions = window_instructions(iterations);
	struct event other, idle;

	open_sampler(_metadata, &other, instructions_attr(OTHER_BUSY), variant->batched);
	open_sampler(_metadata, &idle, instructions_attr(NEVER), variant->batched);
	planted_window(iterations);

	EXPECT_NEAR(instructions, event_count(&idle), noise(instructions));
	if (machine.modelled && !variant->batched)
		EXPECT_GT(collisions_of(_metadata, &idle), 0);
}

/* A counter stays armed until its next event, and is named by every record meanwhile. */
TEST_F(collisions, a_rare_event_counts_each_overflow_once)
{
	const __u64 calls = 20 * CALL_PERIOD;
	struct perf_event_attr attr = instructions_attr(0);
	struct event rare, all;

	attr.precise_ip = 0;
	attr.sample_period = 0;
	ASSERT_OK(event_open(&all, &attr, 0, -1, NULL));
	open_sampler(_metadata, &rare, raw_attr(NEAR_CALLS, CALL_PERIOD), variant->batched);

	ASSERT_OK(enable_all());
	for (__u64 i = 0; i < calls; i++)
		planted_loop(BETWEEN_CALLS, TAG);
	ASSERT_OK(disable_all());

	EXPECT_GT(collisions_of(_metadata, &rare), 0);
	/* A record that both made can pass for one's alone. */
	EXPECT_NEAR(calls, event_count(&rare), 2 * CALL_PERIOD + noise(calls));
	EXPECT_NEAR(event_count(&all), event_count(&self->busy),
		    4 * BUSY_PERIOD + noise(event_count(&all)));
}

/* The overflow bit belongs to the counter, and would outlast the event that set it. */
TEST_F(collisions, an_event_that_leaves_armed_leaves_no_trace)
{
	const __u64 iterations = iterations_for(FEW_RECORDS, BUSY_PERIOD);

	ASSERT_OK(event_enable(&self->busy));
	/* One of these rounds ends between an overflow and its record. */
	for (int calls = 0; calls <= CALL_PERIOD; calls++) {
		struct event rare, heir;

		open_sampler(_metadata, &rare, raw_attr(NEAR_CALLS, CALL_PERIOD), variant->batched);
		open_sampler(_metadata, &heir, raw_attr(NEAR_CALLS, NEVER), variant->batched);
		ASSERT_OK(event_enable(&rare));
		for (int i = 0; i < calls; i++)
			planted_loop(1, TAG);
		ASSERT_OK(event_disable(&rare));

		ASSERT_OK(event_enable(&heir));
		planted_loop(iterations, TAG);
		ASSERT_OK(event_disable(&heir));
		ASSERT_LT(event_count(&heir), CALL_PERIOD);
		if (machine.modelled)
			ASSERT_EQ(0, collisions_of(_metadata, &heir));
		event_close(&rare);
		event_close(&heir);
	}
}

int main(int argc, char **argv)
{
	precise_probe();
	if (machine.format != 1 && machine.format != 2)
		ksft_exit_skip("needs PEBS format 1 or 2\n");
	return precise_run(argc, argv);
}
