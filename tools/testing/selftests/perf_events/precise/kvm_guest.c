// SPDX-License-Identifier: GPL-2.0
/* Under KVM a PEBS record has only an ip and a time, and a sample claims nothing more. */
// pmuvm: --cpu icelake-guest
#include "precise.h"

#define ACCESS_PERIOD	101

FIXTURE(guest) {
	struct perf_event_attr attr;
	struct recording rec;
	struct event event;
};

FIXTURE_VARIANT(guest) {
	bool stores;
	bool batched;
};

FIXTURE_VARIANT_ADD(guest, loads) {};
FIXTURE_VARIANT_ADD(guest, stores) { .stores = true };
FIXTURE_VARIANT_ADD(guest, loads_batched) { .batched = true };

FIXTURE_SETUP(guest)
{
	self->attr = variant->stores ? stores_attr(ACCESS_PERIOD) : loads_attr(ACCESS_PERIOD);
	if (variant->batched)
		self->attr.sample_type &= ~(PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC);
}

FIXTURE_TEARDOWN(guest)
{
}

TEST_F(guest, samples_are_exact_and_invent_nothing)
{
	const __u64 accesses = MANY_RECORDS * armed_stride(ACCESS_PERIOD);
	struct ledger ledger;

	ASSERT_OK(event_open_self(&self->event, &self->attr, RING_PAGES));
	planted_window(accesses);
	ASSERT_OK(recording_read(&self->rec, &self->event));
	EXPECT_NEAR(MANY_RECORDS, self->rec.nr, noise(MANY_RECORDS));
	EXPECT_NEAR(accesses, event_count(&self->event), noise(accesses));

	for_each_sample(s, &self->rec) {
		ASSERT_TRUE(sample_is_exact(s));
		ASSERT_EQ(variant->stores ? PLANTED_STORE_STEP : PLANTED_LOAD_STEP,
			  planted_step(s->ip));
		ASSERT_EQ(0, s->addr | s->weight.full);
		if (variant->batched)
			continue;
		ASSERT_EQ(PERF_MEM_OP_NA, (int)s->data_src.mem_op);
		ASSERT_EQ(PERF_MEM_LVL_NA, (int)s->data_src.mem_lvl);
	}

	ledger = check_ledger(_metadata, &self->event, &self->rec);
	EXPECT_EQ(variant->batched, ledger.batching);
	EXPECT_EQ(REG(IP), ledger.regs);
}

/* They are the interrupt's, so there are none where that landed in the kernel. */
TEST_F(guest, registers_are_real_or_absent)
{
	void *page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	size_t absent = 0;

	self->attr.sample_period = 7;
	self->attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	self->attr.sample_regs_intr = REG(SP);
	ASSERT_OK(event_open_self(&self->event, &self->attr, RING_PAGES));
	ASSERT_OK(event_enable(&self->event));
	entry_loop(300, page, 3);
	planted_loop(1000, TAG);
	ASSERT_OK(event_disable(&self->event));
	ASSERT_OK(recording_read(&self->rec, &self->event));

	for_each_sample(s, &self->rec) {
		absent += !s->intr.abi;
		if (s->intr.abi)
			ASSERT_GT((__s64)sample_reg(&s->intr, PERF_REG_X86_SP), 0);
	}
	EXPECT_GT(absent, 0);
	EXPECT_LT(absent, self->rec.nr);
}

/* KVM does not let a fixed counter make records, so the event would have no samples. */
TEST(an_event_that_needs_a_fixed_counter_is_refused)
{
	struct perf_event_attr attr = instructions_attr(PERIOD);
	struct event event;

	attr.precise_ip = 3;
	EXPECT_EQ(-EINVAL, event_open(&event, &attr, 0, -1, NULL));
	attr.precise_ip = 2;
	attr.config = 0x0100;
	EXPECT_EQ(-EINVAL, event_open(&event, &attr, 0, -1, NULL));
}

int main(int argc, char **argv)
{
	precise_probe();
	if (!machine.basic_records)
		ksft_exit_skip("needs PEBS without the baseline feature\n");
	return precise_run(argc, argv);
}
