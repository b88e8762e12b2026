// SPDX-License-Identifier: GPL-2.0
/* Tests of what is particular to the x86 register table. */

#include <kunit/test.h>
#include <linux/perf_event.h>
#include <linux/perf_regs.h>
#include <linux/regs_table.h>

#define SEGMENTS	GENMASK_ULL(PERF_REG_X86_GS, PERF_REG_X86_DS)
#define R8_TO_R15	GENMASK_ULL(PERF_REG_X86_R15, PERF_REG_X86_R8)
#define NR_XMM_HALVES	(PERF_REG_X86_XMM_MAX - PERF_REG_X86_XMM0)

static void accepted_ids_are_the_abi(struct kunit *test)
{
	u64 want = GENMASK_ULL(PERF_REG_X86_SS, PERF_REG_X86_AX) | PERF_REG_EXTENDED_MASK;
	u64 accepted = 0;

	want |= IS_ENABLED(CONFIG_X86_64) ? R8_TO_R15 : SEGMENTS;
	for (int id = 0; id < REGS_NR_PERF_IDS; id++) {
		if (!perf_reg_validate(BIT_ULL(id)))
			accepted |= BIT_ULL(id);
	}

	KUNIT_EXPECT_EQ(test, accepted, want);
}

static void selectors_are_as_wide_as_their_field(struct kunit *test)
{
	u64 want = IS_ENABLED(CONFIG_X86_64) ? U64_MAX : U16_MAX;
	struct pt_regs regs;

	memset(&regs, 0xff, sizeof(regs));
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_X86_CS), want);
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_X86_SS), want);
}

static void xmm_halves_have_their_own_ids(struct kunit *test)
{
	u64 halves[NR_XMM_HALVES];
	struct x86_perf_regs regs = { .xmm_regs = halves };

	for (int i = 0; i < NR_XMM_HALVES; i++)
		halves[i] = 0x1234567800000000ULL + i;

	for (int i = 0; i < NR_XMM_HALVES; i++) {
		KUNIT_EXPECT_EQ(test, perf_reg_value(&regs.regs, PERF_REG_X86_XMM0 + i), halves[i]);
		KUNIT_EXPECT_LT(test, perf_reg_offset(PERF_REG_X86_XMM0 + i), 0);
	}
}

static void xmm_is_zero_when_not_captured(struct kunit *test)
{
	struct x86_perf_regs regs = { .xmm_regs = NULL };

	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs.regs, PERF_REG_X86_XMM7), 0);
}

static struct kunit_case x86_regs_cases[] = {
	KUNIT_CASE(accepted_ids_are_the_abi),
	KUNIT_CASE(selectors_are_as_wide_as_their_field),
	KUNIT_CASE(xmm_halves_have_their_own_ids),
	KUNIT_CASE(xmm_is_zero_when_not_captured),
	{}
};

static struct kunit_suite x86_regs_suite = {
	.name = "regs_table_x86",
	.test_cases = x86_regs_cases,
};

kunit_test_suite(x86_regs_suite);
