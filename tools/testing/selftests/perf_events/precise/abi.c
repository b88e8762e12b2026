// SPDX-License-Identifier: GPL-2.0
/* What perf_event_open() accepts and refuses, and where the new fields lie in a sample. */
// pmuvm: --cpu core2 --truth
// pmuvm: --cpu nehalem --truth
// pmuvm: --cpu haswell --truth
// pmuvm: --cpu skylake --truth
// pmuvm: --cpu icelake --truth
// pmuvm: --cpu sapphirerapids --truth
// pmuvm: --cpu zen2 --truth
// pmuvm: --cpu zen4 --truth
// pmuvm: --cpu pantherlake --smp 4 --truth
#include <sys/mman.h>

#include "precise.h"

#define CLOCK_PERIOD	50000	/* nanoseconds */
#define LARGEST_STACK	65528
#define MAX_STACK	SYSCTL_DIR "perf_event_max_stack"

static int try_open(const struct perf_event_attr *attr)
{
	struct event event;
	int err = event_open(&event, attr, 0, -1, NULL);

	event_close(&event);
	return err;
}

static struct perf_event_attr clock_attr(void)
{
	return event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, CLOCK_PERIOD);
}

TEST(caps_name_the_captured_registers)
{
	__u64 captured = machine_cap("precise_regs");

	if (machine.ibs) {
		EXPECT_EQ(REG(IP), captured);
		EXPECT_EQ(REG(IP), read_number(PMU_DIR "ibs_op/caps/precise_regs", 0));
		EXPECT_EQ(REG(IP), read_number(PMU_DIR "ibs_fetch/caps/precise_regs", 0));
	} else {
		EXPECT_EQ(REGS_PEBS | (machine.format >= 4 ? REGS_XMM : 0), captured);
	}
}

TEST(unassigned_sample_bits_are_refused)
{
	struct perf_event_attr attr = clock_attr();

	for (int bit = 25; bit < 64; bit++) {
		attr.sample_type = 1ULL << bit;
		attr.sample_regs_intr = REG(IP);
		EXPECT_EQ(attr.sample_type == PERF_SAMPLE_REGS_PMI ? 0 : -EINVAL, try_open(&attr))
			TH_LOG("bit %d", bit);
	}
}

TEST(pmi_regs_take_the_masks_and_users_that_intr_regs_take)
{
	static const __u64 masks[] = {
		REG(IP), REGS_ALL, 0, REG(DS), REG(IP) | 1ULL << PERF_REG_X86_64_MAX,
		REG(IP) | REGS_XMM,
	};
	struct perf_event_attr attrs[] = { clock_attr(), instructions_attr(NEVER >> 4) };
	int opened = 0;

	for (int unprivileged = 0; unprivileged < 2; unprivileged++) {
		if (unprivileged)
			ASSERT_OK(become_nobody());

		for (int i = 0; i < ARRAY_SIZE(attrs) * ARRAY_SIZE(masks) * 2; i++) {
			struct perf_event_attr attr = attrs[i / 2 / ARRAY_SIZE(masks)];
			int expected;

			attr.exclude_kernel = i % 2;
			attr.sample_regs_intr = masks[i / 2 % ARRAY_SIZE(masks)];
			attr.sample_type = PERF_SAMPLE_REGS_INTR;
			expected = try_open(&attr);
			attr.sample_type = PERF_SAMPLE_REGS_PMI;
			EXPECT_EQ(expected, try_open(&attr))
				TH_LOG("type %u, mask %#llx", attr.type, attr.sample_regs_intr);
			opened += !expected;
		}
	}
	/* Two masks and two events: both modes for root, and user mode for nobody. XMM too. */
	EXPECT_EQ(machine.format >= 4 ? 15 : 12, opened);
}

FIXTURE(pmi_regs) {
	struct perf_event_attr attr;
	struct planted_run run;
	struct event event;
	struct recording rec;
};

FIXTURE_VARIANT(pmi_regs) {
	bool software;
	bool precise;
};

FIXTURE_VARIANT_ADD(pmi_regs, software) { .software = true };
FIXTURE_VARIANT_ADD(pmi_regs, counter) {};
FIXTURE_VARIANT_ADD(pmi_regs, precise) { .precise = true };

FIXTURE_SETUP(pmi_regs)
{
	if (variant->software)
		self->attr = clock_attr();
	else if (variant->precise)
		self->attr = instructions_attr(CLOCK_PERIOD + 17);
	else
		self->attr = generic_attr(PERF_COUNT_HW_INSTRUCTIONS, CLOCK_PERIOD + 17);
	self->attr.sample_regs_intr = REGS_ALL;
	if (variant->precise && machine.format >= 4)
		self->attr.sample_regs_intr |= REGS_XMM;
	self->run.iterations = iterations_for_ms(1);
}

FIXTURE_TEARDOWN(pmi_regs)
{
}

static void record(struct __test_metadata *_metadata, FIXTURE_DATA(pmi_regs) * self, size_t pages)
{
	ASSERT_OK(event_open_self(&self->event, &self->attr, pages));
	self->run.sp = planted_window(self->run.iterations);
	ASSERT_OK(recording_read(&self->rec, &self->event));
	ASSERT_GE(self->rec.nr, 10);
}

static void expect_planted_pmi_regs(struct __test_metadata *_metadata,
				    FIXTURE_DATA(pmi_regs) * self)
{
	size_t checked = 0;

	for_each_sample(s, &self->rec) {
		__u64 position = regs_position(&s->pmi);

		if (position)
			assert_planted(_metadata, &self->run, position, &s->pmi);
		checked += !!position;
	}
	EXPECT_GE(checked, self->rec.nr * 3 / 4);
}

TEST_F(pmi_regs, need_no_other_set)
{
	self->attr.sample_type |= PERF_SAMPLE_REGS_PMI;
	record(_metadata, self, RING_PAGES);
	expect_planted_pmi_regs(_metadata, self);
}

TEST_F(pmi_regs, come_last_and_without_xmm)
{
	self->attr.sample_type |= PERF_SAMPLE_REGS_PMI | PERF_SAMPLE_REGS_INTR |
				  PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE |
				  PERF_SAMPLE_CODE_PAGE_SIZE;
	record(_metadata, self, RING_PAGES);
	expect_planted_pmi_regs(_metadata, self);

	for_each_sample(s, &self->rec) {
		if (planted_step(s->ip) >= 0)
			ASSERT_EQ(getpagesize(), s->code_page_size);
		if (variant->precise)
			continue;
		/* Where nothing is captured, both sets are the interrupt's. */
		ASSERT_EQ(s->intr.abi, s->pmi.abi);
		for_each_reg(id, s->pmi.abi ? REGS_ALL : 0)
			ASSERT_EQ(sample_reg(&s->intr, id), sample_reg(&s->pmi, id));
	}
}

/* A sample's size has 16 bits. The stack gives way to the fields that follow it. */
static void check_largest_stack(struct __test_metadata *_metadata, FIXTURE_DATA(pmi_regs) * self,
				__u64 after_stack)
{
	self->attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | after_stack;
	self->attr.sample_regs_user = REGS_ALL;
	self->attr.sample_stack_user = LARGEST_STACK;
	record(_metadata, self, 4 * RING_PAGES);

	for_each_sample(s, &self->rec) {
		if (!s->user.abi)
			continue;
		/* It gives no more than it would if both other sets were there. */
		ASSERT_GE(s->header->size, LARGEST_STACK - 2 * 8 * __builtin_popcountll(REGS_ALL));
		ASSERT_GT(s->stack_used, 0);
		if (planted_step(s->ip) >= 0 && s->intr.abi == PERF_SAMPLE_REGS_ABI_64)
			ASSERT_TRUE(sample_reg(&s->intr, PERF_REG_X86_R9) == PLANTED(17) ||
				    sample_reg(&s->intr, PERF_REG_X86_R9) == 0);
	}
}

TEST_F(pmi_regs, largest_stack_leaves_room_for_intr_regs)
{
	check_largest_stack(_metadata, self, PERF_SAMPLE_REGS_INTR);
}

TEST_F(pmi_regs, largest_stack_leaves_room_for_every_later_field)
{
	check_largest_stack(_metadata, self,
			    PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION |
			    PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_PHYS_ADDR |
			    PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE |
			    PERF_SAMPLE_REGS_PMI);
	expect_planted_pmi_regs(_metadata, self);
}

TEST(exact_only_is_refused_where_no_sample_is_exact)
{
	struct perf_event_attr attr = clock_attr();

	attr.exact_only = 1;
	EXPECT_EQ(-EOPNOTSUPP, try_open(&attr));

	attr = cycles_attr(NEVER >> 4);
	attr.exact_only = 1;
	EXPECT_EQ(machine.precise > 1 ? 0 : -EOPNOTSUPP, try_open(&attr));
	/* At level 1, PEBS gives the instruction after; IBS is as at level 2. */
	attr.precise_ip = 1;
	EXPECT_EQ(machine.ibs ? 0 : -EOPNOTSUPP, try_open(&attr));
	attr.precise_ip = 0;
	EXPECT_EQ(-EOPNOTSUPP, try_open(&attr));
}

TEST(exact_only_drops_what_is_inexact_and_no_more)
{
	const __u64 iterations = iterations_for(MANY_RECORDS, PERIOD);
	struct perf_event_attr attr = instructions_attr(PERIOD);
	struct recording rec = {};
	struct ledger ledger;
	struct event event;

	attr.exact_only = 1;
	if (machine.precise < 2) {
		EXPECT_EQ(-EOPNOTSUPP, try_open(&attr));
		return;
	}

	ASSERT_OK(event_open_self(&event, &attr, RING_PAGES));
	planted_window(iterations);
	ASSERT_OK(recording_read(&rec, &event));
	ledger = check_ledger(_metadata, &event, &rec);

	EXPECT_GT(rec.nr, MANY_RECORDS / 2);
	EXPECT_EQ(rec.nr, ledger.exact);
	EXPECT_EQ(0, recording_lost_samples(&rec));
	if (machine.format >= 2)
		EXPECT_EQ(0, ledger.lost[PERF_LOST_INEXACT]);
	EXPECT_NEAR(ledger.records * stride(attr.sample_period), event_count(&event),
		    attr.sample_period + noise(event_count(&event)));
	if (machine.ibs)
		return;

	/* PEBS at level 1 names the next instruction, so all of its samples would go. */
	attr.precise_ip = 1;
	EXPECT_EQ(-EOPNOTSUPP, try_open(&attr));
}

TEST(a_group_is_sampled_whole_while_siblings_come_and_go)
{
	struct perf_event_attr dummy = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 0);
	struct perf_event_attr attr = instructions_attr(4099);
	struct event leader, sibling;
	struct recording rec = {};

	attr.exclude_kernel = 0;
	attr.sample_type |= PERF_SAMPLE_READ;
	attr.read_format = PERF_FORMAT_GROUP;
	ASSERT_OK(event_open_self(&leader, &attr, RING_PAGES));
	ASSERT_OK(event_enable(&leader));

	for (int i = 0; i < 300; i++) {
		ASSERT_OK(event_open(&sibling, &dummy, 0, -1, &leader));
		event_close(&sibling);
		ASSERT_OK(recording_read(&rec, &leader));
	}
	EXPECT_GT(rec.nr, 100);
}

TEST(a_sample_is_whole_when_there_is_no_stack_to_dump)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1);
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned long no_stack = 0;
	struct recording rec = {};
	struct event event;
	int found = 0;

	ASSERT_NE(MAP_FAILED, page);
	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR;
	attr.sample_stack_user = 64;
	attr.sample_regs_intr = REG(SP);
	ASSERT_OK(event_open_self(&event, &attr, RING_PAGES));
	ASSERT_OK(event_enable(&event));
	asm volatile("xchg %0, %%rsp; movb $1, (%1); xchg %0, %%rsp"
		     : "+&r" (no_stack) : "r" (page) : "memory");
	ASSERT_OK(event_disable(&event));

	ASSERT_OK(recording_read(&rec, &event));
	for_each_sample(s, &rec) {
		if (s->addr != (unsigned long)page)
			continue;
		found++;
		EXPECT_EQ(0, s->stack_size);
		EXPECT_EQ(PERF_SAMPLE_REGS_ABI_64, s->intr.abi);
	}
	EXPECT_EQ(1, found);
}

TEST(a_sample_is_whole_when_its_call_chain_never_ends)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1);
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const long long usual = read_number(MAX_STACK, 0);
	void *frame[2] = { frame, page }, *fp = frame;
	struct recording rec = {};
	struct event event;
	size_t longest = 0;
	int err;

	ASSERT_NE(MAP_FAILED, page);
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.sample_max_stack = LARGEST_STACK / 4;
	ASSERT_OK(write_number(MAX_STACK, attr.sample_max_stack));

	/* Nothing may end the test before the limit is back, which needs the event closed. */
	err = event_open_self(&event, &attr, RING_PAGES) ?: event_enable(&event);
	asm volatile("xchg %%rax, %%rbp; movb $1, (%%rcx); xchg %%rax, %%rbp"
		     : : "a" (fp), "c" (page) : "memory");
	err = err ?: event_disable(&event) ?: recording_read(&rec, &event);
	for_each_sample(s, &rec) {
		if (s->nr_callchain > longest)
			longest = s->nr_callchain;
	}
	event_close(&event);
	ASSERT_OK(write_number(MAX_STACK, usual));

	ASSERT_OK(err);
	EXPECT_GT(longest, LARGEST_STACK / 8 * 3 / 4);
}

int main(int argc, char **argv)
{
	precise_probe();
	return precise_run(argc, argv);
}
