// SPDX-License-Identifier: GPL-2.0
/* Frequency mode batches, and each sample says how many events it stands for. */
// pmuvm: --cpu core2 --truth
// pmuvm: --cpu haswell --truth
// pmuvm: --cpu skylake --truth
// pmuvm: --cpu icelake --truth
#include "precise.h"

#define FREQUENCY	4000	/* perf's default */
#define RUN_MS		60
#define MAX_ROUNDED	8	/* of over 100; each may make the next sample early */

FIXTURE(frequency) {
	struct event event;
	struct recording rec;
	struct truth truth;
};

FIXTURE_VARIANT(frequency) {
	bool cycles;
	bool batched;
};

/* The kernel guesses a first period for cycles, but starts a raw event far too low. */
FIXTURE_VARIANT_ADD(frequency, cycles_batched) { .cycles = true, .batched = true };
FIXTURE_VARIANT_ADD(frequency, raw_batched) { .batched = true };
FIXTURE_VARIANT_ADD(frequency, raw_unbatched) {};

FIXTURE_SETUP(frequency)
{
	struct perf_event_attr attr = variant->cycles ? cycles_attr(0) : instructions_attr(0);

	attr.freq = 1;
	attr.sample_freq = FREQUENCY;
	attr.sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = REGS_ALL;
	if (machine.format >= 3)
		attr.sample_type |= PERF_SAMPLE_TIME;
	if (machine.format >= 4)
		attr.sample_regs_intr |= REGS_XMM;
	if (!variant->batched)
		unbatch(&attr);
	ASSERT_OK(event_open_self(&self->event, &attr, 4 * RING_PAGES));
}

FIXTURE_TEARDOWN(frequency)
{
}

/* The performance monitoring interrupts that machine.cpu has taken. */
static __u64 pmi_count(struct __test_metadata *_metadata)
{
	FILE *file = fopen("/proc/interrupts", "r");
	char *line = NULL, *at = NULL;
	__u64 number = 0;
	size_t size;

	ASSERT_NE(NULL, file);
	while (!at && getline(&line, &size, file) > 0)
		at = strstr(line, "PMI:");
	ASSERT_NE(NULL, at);

	at += strlen("PMI:");
	for (int cpu = 0; cpu <= machine.cpu; cpu++)
		number = strtoull(at, &at, 10);
	free(line);
	fclose(file);
	return number;
}

static void run_window(struct __test_metadata *_metadata, FIXTURE_DATA(frequency) * self,
		       struct planted_run *run, __u64 *took)
{
	__u64 start;

	if (truth_available())
		ASSERT_OK(truth_begin(&self->truth));
	start = now_ns();
	run->sp = planted_window(run->iterations);
	*took = now_ns() - start;
	if (truth_available())
		ASSERT_OK(truth_end(&self->truth));
}

/*
 * Expects each period to be the distance from the sample before, and returns
 * their sum. Ticks and interrupts restart the counter, which moves a sample in
 * two rare cases: the rest of its period is below what the CPU takes, or the
 * counter was armed.
 */
static __u64 check_periods(struct __test_metadata *_metadata, FIXTURE_DATA(frequency) * self,
			   const struct planted_run *run, __u64 *longest)
{
	const int least_period = machine.format == 2 ? 32 : 2;
	size_t rounded = 0, wrong = 0;
	__u64 sum = 0, last = 0;

	for_each_sample(s, &self->rec) {
		__u64 position = sample_position(s);
		__s64 late = last && position ? position - last - stride(s->period) : 0;

		sum += stride(s->period);
		*longest = s->period > *longest ? s->period : *longest;
		if (position)
			assert_planted(_metadata, run, position, &s->intr);
		last = position;
		if (!machine.modelled || !late)
			continue;

		sum += late;
		rounded += llabs(late) < least_period;
		wrong += llabs(late) >= least_period;
		if (rounded + wrong <= MAX_ROUNDED)
			TH_LOG("sample %td, of period %llu, is %lld instructions late",
			       s - self->rec.samples, s->period, late);
	}
	EXPECT_LE(rounded, MAX_ROUNDED);
	EXPECT_LE(wrong, truth_disarmed(&self->truth));
	return sum;
}

TEST_F(frequency, periods_are_true_and_the_rate_is_reached)
{
	struct planted_run run = { .iterations = iterations_for_ms(RUN_MS), .tag = 0 };
	__u64 sum, longest = 0, taken, took, due;
	struct ledger ledger;

	run.iterations /= 2;
	run_window(_metadata, self, &run, &took);
	ASSERT_OK(recording_read(&self->rec, &self->event));
	ASSERT_GT(self->rec.nr, 0);
	ASSERT_EQ(0, self->rec.lost);
	sum = check_periods(_metadata, self, &run, &longest);

	/* The period has settled by now. */
	recording_clear(&self->rec);
	taken = pmi_count(_metadata);
	run_window(_metadata, self, &run, &took);
	due = took * FREQUENCY / 1000000000;
	taken = pmi_count(_metadata) - taken;
	ASSERT_OK(recording_read(&self->rec, &self->event));
	sum += check_periods(_metadata, self, &run, &longest);

	TH_LOG("%zu samples where %llu are due, with %llu interrupts", self->rec.nr, due, taken);
	EXPECT_NEAR(due, self->rec.nr, due / 10 + noise(due));
	/* What is missing is the period that was cut short. */
	EXPECT_NEAR(event_count(&self->event) - longest / 2, sum, longest / 2 + noise(sum));
	if (!variant->cycles)
		EXPECT_NEAR(2 * window_instructions(run.iterations), event_count(&self->event),
			    longest + noise(sum));
	if (variant->batched)
		EXPECT_LE(taken * 10, self->rec.nr);

	ASSERT_OK(event_ledger(&self->event, &ledger));
	EXPECT_EQ(variant->batched, ledger.batching);
}

int main(int argc, char **argv)
{
	precise_probe();
	if (!machine.pebs)
		ksft_exit_skip("needs PEBS\n");
	return precise_run(argc, argv);
}
