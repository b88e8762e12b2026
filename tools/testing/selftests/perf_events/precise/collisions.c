// SPDX-License-Identifier: GPL-2.0
/*
 * Before format 3, a PEBS record can name counters that did not make it, or none.
 * It is lost as a sample, and must add a period to no count but its maker's.
 */
// pmuvm: --cpu nehalem --truth
// pmuvm: --cpu haswell --truth
#include "precise.h"

#define BUSY_PERIOD	53
#define OTHER_BUSY	60
#define CALL_PERIOD	37
#define BRANCHES	0x00c4	/* BR_INST_RETIRED.ALL_BRANCHES */
#define NEAR_CALLS	0x02c4	/* BR_INST_RETIRED.NEAR_CALL */

/* Iterations of planted_loop() during which the busy event makes a dozen records. */
#define BETWEEN_CALLS	(12 * BUSY_PERIOD / PLANTED_STEPS)

FIXTURE(collisions) {
	struct event busy;
};

FIXTURE_VARIANT(collisions) {
	bool timed;	/* records hold no time, so each needs an interrupt to get one */
	bool prompt;	/* so does each of these, and software restarts the counter */
};

FIXTURE_VARIANT_ADD(collisions, batched) {};
FIXTURE_VARIANT_ADD(collisions, timed) { .timed = true };
FIXTURE_VARIANT_ADD(collisions, prompt) { .prompt = true };

static void open_sampler(struct __test_metadata *_metadata, struct event *event,
			 struct perf_event_attr attr, const FIXTURE_VARIANT(collisions) * variant)
{
	attr.precise_ip = 1;
	if (variant->timed)
		attr.sample_type |= PERF_SAMPLE_TIME;
	if (variant->prompt)
		unbatch(&attr);
	ASSERT_OK(event_open_self(event, &attr, RING_PAGES));
}

FIXTURE_SETUP(collisions)
{
	open_sampler(_metadata, &self->busy, instructions_attr(BUSY_PERIOD), variant);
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

	open_sampler(_metadata, &other, instructions_attr(OTHER_BUSY), variant);
	open_sampler(_metadata, &idle, instructions_attr(NEVER), variant);
	planted_window(iterations);

	EXPECT_NEAR(instructions, event_count(&idle), noise(instructions));
	if (machine.modelled && (variant->timed || variant->prompt))
		EXPECT_GT(collisions_of(_metadata, &idle), 0);
}

/*
 * Makes @calls of a loop beside the busy event, and checks both counts. That of the
 * calls is whole; the busy one's can lack records whose maker a batch does not tell.
 */
static void count_calls(struct __test_metadata *_metadata, FIXTURE_DATA(collisions) * self,
			const FIXTURE_VARIANT(collisions) * variant, __u64 calls)
{
	struct perf_event_attr attr = raw_attr(NEAR_CALLS, 0);
	struct event rare, all_calls, all_instructions;
	__u64 instructions, doubt;

	ASSERT_OK(event_open(&all_calls, &attr, 0, -1, NULL));
	attr = generic_attr(PERF_COUNT_HW_INSTRUCTIONS, 0);
	ASSERT_OK(event_open(&all_instructions, &attr, 0, -1, NULL));
	open_sampler(_metadata, &rare, raw_attr(NEAR_CALLS, CALL_PERIOD), variant);

	ASSERT_OK(enable_all());
	for (__u64 i = 0; i < calls; i++)
		planted_loop(BETWEEN_CALLS + i % 7, TAG);
	ASSERT_OK(disable_all());

	EXPECT_GT(collisions_of(_metadata, &rare), 0);
	EXPECT_LE(event_count(&rare), event_count(&all_calls) + noise(calls));
	/* The event that makes a record is not on the counter. */
	EXPECT_NEAR(event_count(&all_calls), event_count(&rare),
		    calls / CALL_PERIOD + noise(calls));

	instructions = event_count(&all_instructions);
	doubt = collisions_of(_metadata, &self->busy) * stride(self->busy.attr.sample_period);
	EXPECT_LE(event_count(&self->busy), instructions + noise(instructions));
	EXPECT_GE(event_count(&self->busy) + doubt + noise(instructions), instructions);
}

/* A counter stays armed until its next event, and is named by every record meanwhile. */
TEST_F(collisions, a_rare_event_counts_each_overflow_once)
{
	count_calls(_metadata, self, variant, 80 * CALL_PERIOD);
}

/* Its interrupts clear the rare event's bit too, though they are not for PEBS. */
TEST_F(collisions, a_sampler_that_is_not_precise_hides_no_overflow)
{
	struct perf_event_attr attr = raw_attr(BRANCHES, CALL_PERIOD);
	struct event plain;

	ASSERT_OK(event_set_period(&self->busy, 100 * BUSY_PERIOD));
	self->busy.attr.sample_period = 100 * BUSY_PERIOD;
	ASSERT_OK(event_open_self(&plain, &attr, RING_PAGES));
	count_calls(_metadata, self, variant, 20 * CALL_PERIOD);
}

/* The overflow bit belongs to the counter, and would outlast the event that set it. */
TEST_F(collisions, an_event_that_leaves_armed_leaves_no_trace)
{
	const __u64 iterations = iterations_for(FEW_RECORDS, BUSY_PERIOD);

	ASSERT_OK(event_enable(&self->busy));
	/* One of these rounds ends between an overflow and its record. */
	for (int calls = 0; calls <= CALL_PERIOD; calls++) {
		struct event rare, heir;

		open_sampler(_metadata, &rare, raw_attr(NEAR_CALLS, CALL_PERIOD), variant);
		open_sampler(_metadata, &heir, raw_attr(NEAR_CALLS, NEVER), variant);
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
