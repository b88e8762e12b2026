// SPDX-License-Identifier: GPL-2.0
/* One sample shows two instants: the overflow, and the interrupt that came some time later. */
// pmuvm: --cpu haswell --skid 0 --truth
// pmuvm: --cpu haswell --skid 7 --truth
// pmuvm: --cpu haswell --skid 200 --truth
// pmuvm: --cpu skylake --skid 0 --truth
// pmuvm: --cpu skylake --skid 7 --truth
// pmuvm: --cpu skylake --skid 200 --truth
// pmuvm: --cpu icelake --skid 0 --truth
// pmuvm: --cpu icelake --skid 7 --truth
// pmuvm: --cpu icelake --skid 200 --truth
// pmuvm: --cpu zen4 --skid 0 --truth
// pmuvm: --cpu zen4 --skid 7 --truth
// pmuvm: --cpu zen4 --skid 200 --truth
// pmuvm: --cpu pantherlake --skid 7 --truth
#include "precise.h"

#define RECORDS		200
#define LONG_PERIOD	4999	/* longer than any skid */
#define STACK_BYTES	64

FIXTURE(both_sets) {
	struct perf_event_attr attr;
	struct planted_run run;
	struct event event;
	struct recording rec;
	struct truth truth;
	size_t stops;
};

FIXTURE_SETUP(both_sets)
{
	self->attr = planted_attr(LONG_PERIOD - (stride(PERIOD) - PERIOD), true);
	self->attr.sample_type |= PERF_SAMPLE_REGS_PMI;
	self->attr.sample_regs_intr = REGS_ALL;
	self->run.iterations = iterations_for(RECORDS, LONG_PERIOD);
}

FIXTURE_TEARDOWN(both_sets)
{
}

/* With @enter_kernel, a loop of system calls stands in for the planted one. */
static void record(struct __test_metadata *_metadata, FIXTURE_DATA(both_sets) * self,
		   bool enter_kernel)
{
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	size_t switches;

	ASSERT_OK(event_open_self(&self->event, &self->attr, RING_PAGES));
	if (truth_available())
		ASSERT_OK(truth_begin(&self->truth));

	switches = task_switches();
	if (enter_kernel) {
		ASSERT_OK(event_enable(&self->event));
		entry_loop(RECORDS / 2, page, 200);
		ASSERT_OK(event_disable(&self->event));
	} else {
		self->run.sp = planted_window(self->run.iterations);
	}
	self->stops = task_switches() - switches + 1;

	if (truth_available())
		ASSERT_OK(truth_end(&self->truth));
	ASSERT_OK(recording_read(&self->rec, &self->event));
	ASSERT_GT(self->rec.nr, RECORDS / 4);
}

static void check_pebs(struct __test_metadata *_metadata, const struct sample *s,
		       const struct pmu_truth *t)
{
	ASSERT_EQ(t->ip, s->ip);
	ASSERT_EQ(t->ip, sample_reg(&s->intr, PERF_REG_X86_IP));
	assert_true_regs(_metadata, t, &s->intr, REGS_PEBS & ~REG(IP));
}

/* IBS captures only the ip, and sometimes not even that. */
static void check_ibs(struct __test_metadata *_metadata, const struct sample *s,
		      const struct pmu_truth *t, const struct pmu_truth *nmi)
{
	/* A sample that a stop took has had no interrupt. */
	if (!s->pmi.abi) {
		if (sample_is_exact(s))
			ASSERT_EQ(t->ip, s->ip);
		return;
	}

	ASSERT_NE(NULL, nmi);
	ASSERT_EQ(t->flags & TRUTH_F_RIP_INVALID ? nmi->ip : t->ip, s->ip);
	ASSERT_EQ(s->ip, sample_reg(&s->intr, PERF_REG_X86_IP));
	assert_true_regs(_metadata, nmi, &s->intr, REGS_PEBS & ~REG(IP));
}

/* Compares every sample with the log. Returns how many had the interrupt's registers. */
static size_t check_against_truth(struct __test_metadata *_metadata, FIXTURE_DATA(both_sets) * self)
{
	enum pmu_truth_type type = machine.ibs ? TRUTH_IBS_OP : TRUTH_PEBS;
	const struct pmu_truth *t = NULL, *nmi, *claimed = NULL;
	size_t with_pmi = 0;

	EXPECT_EQ(truth_count(&self->truth, type, ANY_COUNTER),
		  self->rec.nr + self->rec.lost_samples[PERF_LOST_MALFORMED]);

	for_each_sample(s, &self->rec) {
		t = source_of(&self->truth, t, type, s);
		ASSERT_NE(NULL, t);
		nmi = truth_interrupt(&self->truth, t);
		if (machine.ibs)
			check_ibs(_metadata, s, t, nmi);
		else
			check_pebs(_metadata, s, t);

		if (!nmi || (self->attr.exclude_kernel && nmi->cpl == 0)) {
			ASSERT_EQ(PERF_SAMPLE_REGS_ABI_NONE, s->pmi.abi);
			continue;
		}
		/* Records that share an interrupt, or that a stop took first, have none. */
		if (!s->pmi.abi && (nmi->cause != nmi->last_cause || nmi->cpl == 0))
			continue;

		ASSERT_NE(claimed, nmi);
		claimed = nmi;
		assert_true_regs(_metadata, nmi, &s->pmi, REGS_ALL);
		with_pmi++;
	}
	return with_pmi;
}

TEST_F(both_sets, equal_the_truth_log)
{
	NEED_TRUTH();
	/* Every IBS sample must come through, to be paired with its entry. */
	self->attr.exclude_kernel = machine.pebs;
	record(_metadata, self, false);
	EXPECT_GE(check_against_truth(_metadata, self), RECORDS * 9 / 10);
}

TEST_F(both_sets, equal_the_truth_log_in_the_kernel_too)
{
	size_t crossed = 0;

	NEED_TRUTH();
	self->attr.exclude_kernel = 0;
	record(_metadata, self, true);
	EXPECT_GE(check_against_truth(_metadata, self), self->rec.nr - self->stops);

	for_each_sample(s, &self->rec) {
		crossed += s->pmi.abi && is_kernel_address(s->ip) !=
			   is_kernel_address(sample_reg(&s->pmi, PERF_REG_X86_IP));
	}
	if (machine.skid >= 100)
		EXPECT_GT(crossed, 0);
}

/* With a period shorter than the skid, several PEBS records come before one interrupt. */
TEST_F(both_sets, no_two_records_claim_one_interrupt)
{
	size_t claimable = 0;

	NEED_TRUTH();
	self->attr.exclude_kernel = machine.pebs;
	self->attr.sample_period = machine.ibs ? 1024 : 53;
	self->run.iterations = iterations_for(RECORDS, self->attr.sample_period);
	record(_metadata, self, false);

	/* A tick during the skid takes the interrupt into the kernel. */
	for_each_truth(nmi, &self->truth, TRUTH_INTERRUPT)
		claimable += nmi->cpl || !self->attr.exclude_kernel;
	EXPECT_NEAR(claimable, check_against_truth(_metadata, self), machine.ibs ? self->stops : 0);
}

TEST_F(both_sets, are_the_skid_apart)
{
	size_t checked = 0;

	record(_metadata, self, false);
	for_each_sample(s, &self->rec) {
		__u64 landed = regs_position(&s->pmi);
		int step = planted_step(s->ip);

		if (!landed || step < 0 || !sample_is_exact(s))
			continue;
		assert_planted(_metadata, &self->run, landed, &s->pmi);
		checked++;

		if (machine.pebs)
			ASSERT_GE(landed, sample_position(s));
		if (machine.skid < 0)
			continue;
		/* All that IBS tells of the first instant is the place in the loop. */
		ASSERT_EQ((step + 1 + machine.skid) % PLANTED_STEPS, landed % PLANTED_STEPS);
		if (machine.pebs)
			ASSERT_EQ(sample_position(s) + machine.skid, landed);
	}
	EXPECT_GE(checked, RECORDS * 3 / 4);
}

TEST_F(both_sets, user_set_is_the_captured_one)
{
	size_t checked = 0;

	self->attr.sample_type |= PERF_SAMPLE_REGS_USER;
	self->attr.sample_regs_user = REGS_ALL;
	record(_metadata, self, false);

	for_each_sample(s, &self->rec) {
		/* IBS has only the interrupt's, which after a tick in the skid are the kernel's. */
		if (machine.ibs && !s->pmi.abi) {
			ASSERT_EQ(PERF_SAMPLE_REGS_ABI_NONE, s->intr.abi);
			continue;
		}
		ASSERT_EQ(s->intr.abi, s->user.abi);
		for_each_reg(id, s->intr.values ? REGS_ALL : 0)
			ASSERT_EQ(sample_reg(&s->intr, id), sample_reg(&s->user, id));
		checked++;
	}
	EXPECT_GE(checked, RECORDS * 3 / 4);
}

/* The stack is copied at the interrupt, and unwinds only from that instant's registers. */
TEST_F(both_sets, user_set_is_the_interrupts_beside_a_stack)
{
	size_t checked = 0, moved = 0, withheld = 0;

	self->attr.sample_type ^= PERF_SAMPLE_REGS_PMI;
	self->attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	self->attr.sample_regs_user = REGS_ALL;
	self->attr.sample_stack_user = STACK_BYTES;
	record(_metadata, self, false);

	for_each_sample(s, &self->rec) {
		__u64 landed = regs_position(&s->user);

		if (!landed || planted_step(s->ip) < 0 || !sample_is_exact(s))
			continue;
		assert_planted(_metadata, &self->run, landed, &s->user);
		ASSERT_EQ(STACK_BYTES, s->stack_used);
		/* IBS has only the interrupt's, which after a tick in the skid are the kernel's. */
		if (machine.ibs && !s->intr.abi) {
			withheld++;
			continue;
		}
		ASSERT_EQ(PERF_SAMPLE_REGS_ABI_64, s->intr.abi);
		ASSERT_EQ(s->ip, sample_reg(&s->intr, PERF_REG_X86_IP));
		if (machine.pebs)
			assert_planted(_metadata, &self->run, sample_position(s), &s->intr);
		checked++;
		moved += (planted_step(s->ip) + 1 + machine.skid) % PLANTED_STEPS ==
			 landed % PLANTED_STEPS &&
			 (machine.ibs || sample_position(s) + machine.skid == landed);
	}
	EXPECT_GE(checked, RECORDS * 3 / 4);
	/* A tick in the skid leaves the user's registers where it found them. */
	if (machine.skid >= 0)
		EXPECT_NEAR(checked + withheld, moved, 1);
}

int main(int argc, char **argv)
{
	precise_probe();
	if (!machine_is_exact())
		ksft_exit_skip("needs PEBS format 2 or later, or IBS\n");
	return precise_run(argc, argv);
}
