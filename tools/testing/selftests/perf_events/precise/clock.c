// SPDX-License-Identifier: GPL-2.0
/* Each sample has its own time, whatever the kernel's clock is. */
// pmuvm: --cpu haswell --skid 8000 --truth
// pmuvm: --cpu icelake --truth
// pmuvm: --cpu icelake --append tsc=unstable
// pmuvm: --cpu skylake --append tsc=unstable
// pmuvm: --cpu zen4 --truth
// pmuvm: --cpu zen4 --append tsc=unstable
#include <time.h>

#include "precise.h"

FIXTURE(clock) {};

FIXTURE_VARIANT(clock) {
	bool freq;
	bool monotonic;
};

FIXTURE_VARIANT_ADD(clock, fixed_period) {};
FIXTURE_VARIANT_ADD(clock, frequency) { .freq = true };
FIXTURE_VARIANT_ADD(clock, monotonic) { .monotonic = true };

FIXTURE_SETUP(clock)
{
}

FIXTURE_TEARDOWN(clock)
{
}

static bool moves_with_the_tick(struct __test_metadata *_metadata)
{
	struct timespec resolution;

	ASSERT_OK(clock_getres(CLOCK_MONOTONIC, &resolution));
	return resolution.tv_nsec > 1;
}

TEST_F(clock, samples_are_spread_as_their_instructions_were)
{
	/* A skid of several periods leaves several records to one interrupt. */
	const __u64 period = machine.skid > 0 ? PERIOD : 100 * PERIOD;
	struct perf_event_attr attr = instructions_attr(variant->freq ? 10000 : period);
	const struct sample *settled;
	struct recording rec = {};
	struct event event;
	size_t crowded = 0;
	__u64 mean;

	if (variant->monotonic && moves_with_the_tick(_metadata))
		SKIP(return, "this clock moves only with the tick");

	attr.freq = variant->freq;
	attr.sample_type |= PERF_SAMPLE_TIME;
	attr.use_clockid = variant->monotonic;
	attr.clockid = variant->monotonic ? CLOCK_MONOTONIC : 0;
	can_wait(&attr);
	ASSERT_OK(event_open_self(&event, &attr, RING_PAGES));
	planted_window(iterations_for(MANY_RECORDS / 2, variant->freq ? 100 * PERIOD : period));
	ASSERT_OK(recording_read(&rec, &event));
	ASSERT_GT(rec.nr, MANY_RECORDS / 4);

	/* Frequency mode starts from a short period. */
	settled = &rec.samples[rec.nr - 100];
	mean = (settled[99].time - settled->time) / 99;
	for (const struct sample *s = rec.samples + 1; s < rec.samples + rec.nr; s++) {
		ASSERT_GT(s->time, s[-1].time);
		crowded += s > settled && s->time - s[-1].time < mean / 4;
	}
	if (machine.skid < 0)
		EXPECT_LE(crowded, noise(100));
}

/* The drivers work a sample's time out from the TSC. A page fault's is read in the usual way. */
TEST_F(clock, samples_lie_between_the_events_around_them)
{
	struct perf_event_attr attrs[] = {
		event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1),
		instructions_attr(variant->freq ? 10000 : 10 * PERIOD),
	};
	struct recording marks = {}, rec = {};
	struct event faults, event;
	char *pages;

	attrs[1].freq = variant->freq;
	for (size_t i = 0; i < ARRAY_SIZE(attrs); i++) {
		attrs[i].sample_type |= PERF_SAMPLE_TIME;
		attrs[i].use_clockid = variant->monotonic;
		attrs[i].clockid = variant->monotonic ? CLOCK_MONOTONIC : 0;
		can_wait(&attrs[i]);
	}
	pages = mmap(NULL, 2 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, pages);
	ASSERT_OK(event_open_self(&faults, &attrs[0], 16));
	ASSERT_OK(event_open_self(&event, &attrs[1], RING_PAGES));

	ASSERT_OK(event_enable(&faults));
	pages[0] = 1;
	ASSERT_OK(event_enable(&event));
	planted_loop(iterations_for(400, 10 * PERIOD), TAG);
	ASSERT_OK(event_disable(&event));
	pages[4096] = 1;
	ASSERT_OK(event_disable(&faults));

	ASSERT_OK(recording_read(&marks, &faults));
	ASSERT_OK(recording_read(&rec, &event));
	ASSERT_GE(marks.nr, 2);
	ASSERT_GT(rec.nr, 10);
	EXPECT_GE(rec.samples[0].time, marks.samples[0].time);
	EXPECT_LE(rec.samples[rec.nr - 1].time, marks.samples[marks.nr - 1].time);
}

/* The op engine runs on while the fetch engine's sample is written, so its own may be younger. */
TEST(two_ibs_samples_of_one_interrupt_have_a_time_each)
{
	static const char * const engines[] = { "ibs_fetch", "ibs_op" };
	struct recording recs[ARRAY_SIZE(engines)] = {};
	struct event events[ARRAY_SIZE(engines)];
	size_t shared = 0;

	if (!machine.ibs || moves_with_the_tick(_metadata))
		SKIP(return, "needs IBS and a stable clock");

	for (size_t i = 0; i < ARRAY_SIZE(engines); i++) {
		struct perf_event_attr attr = event_attr(pmu_type(engines[i]), 0, 4096 + 1008 * i);

		attr.exclude_kernel = 0;
		attr.sample_type |= PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_PMI;
		attr.sample_regs_intr = REG(CX) | REG(IP);
		ASSERT_OK(event_open_self(&events[i], &attr, RING_PAGES));
	}
	planted_window(iterations_for(MANY_RECORDS, 4096));
	for (size_t i = 0; i < ARRAY_SIZE(engines); i++)
		ASSERT_OK(recording_read(&recs[i], &events[i]));

	for_each_sample(fetch, &recs[0]) {
		for_each_sample(op, &recs[1]) {
			ASSERT_NE(fetch->time, op->time);
			shared += regs_position(&op->pmi) &&
				  regs_position(&op->pmi) == regs_position(&fetch->pmi);
		}
	}
	if (machine.modelled)
		EXPECT_GT(shared, 0);
}

int main(int argc, char **argv)
{
	precise_probe();
	return precise_run(argc, argv);
}
