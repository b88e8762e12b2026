// SPDX-License-Identifier: GPL-2.0
/* Tests of what is particular to the arm64 register table. */

#include <kunit/test.h>
#include <linux/cpufeature.h>
#include <linux/perf_regs.h>
#include <linux/regs_table.h>
#include <linux/sched.h>

#include <asm/ptrace.h>

#define SP_VALUE	0x5000
#define PC_VALUE	0x6000
#define X(n)		(0x100 + (n))

static void plant(struct pt_regs *regs, u64 pstate)
{
	*regs = (struct pt_regs) { .sp = SP_VALUE, .pc = PC_VALUE, .pstate = pstate };
	for (int i = 0; i < ARRAY_SIZE(regs->regs); i++)
		regs->regs[i] = X(i);
}

static void native_task_reads_its_own_slots(struct kunit *test)
{
	struct pt_regs regs;

	plant(&regs, PSR_MODE_EL0t);
	for (int id = PERF_REG_ARM64_X0; id <= PERF_REG_ARM64_LR; id++)
		KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, id), X(id));
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_ARM64_SP), SP_VALUE);
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_ARM64_PC), PC_VALUE);
}

static void aarch32_task_fits_both_numberings(struct kunit *test)
{
	struct pt_regs regs;

	plant(&regs, PSR_MODE32_BIT | PSR_AA32_MODE_USR);
	for (int id = 0; id < 15; id++)
		KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, id), X(id));
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, 15), PC_VALUE);
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_ARM64_SP), X(13));
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_ARM64_LR), X(14));
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_ARM64_PC), PC_VALUE);
}

static void slots_that_depend_on_the_task_are_not_copied(struct kunit *test)
{
	KUNIT_EXPECT_LT(test, perf_reg_offset(PERF_REG_ARM64_X15), 0);
	KUNIT_EXPECT_LT(test, perf_reg_offset(PERF_REG_ARM64_LR), 0);
	KUNIT_EXPECT_LT(test, perf_reg_offset(PERF_REG_ARM64_SP), 0);
}

static void vg_needs_sve(struct kunit *test)
{
	struct pt_regs regs = {};

	if (!system_supports_sve()) {
		KUNIT_EXPECT_EQ(test, perf_reg_validate(BIT_ULL(PERF_REG_ARM64_VG)), -EINVAL);
		return;
	}

	/* This thread ends with the test, and never runs SVE code. */
	task_set_sve_vl(current, 256 / BITS_PER_BYTE);
	KUNIT_EXPECT_EQ(test, perf_reg_validate(BIT_ULL(PERF_REG_ARM64_VG)), 0);
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_ARM64_VG), 4);
}

static struct kunit_case arm64_regs_cases[] = {
	KUNIT_CASE(native_task_reads_its_own_slots),
	KUNIT_CASE(aarch32_task_fits_both_numberings),
	KUNIT_CASE(slots_that_depend_on_the_task_are_not_copied),
	KUNIT_CASE(vg_needs_sve),
	{}
};

static struct kunit_suite arm64_regs_suite = {
	.name = "regs_table_arm64",
	.test_cases = arm64_regs_cases,
};

kunit_test_suite(arm64_regs_suite);
