// SPDX-License-Identifier: GPL-2.0
/* Tests of what is particular to the s390 register table. */

#include <kunit/test.h>
#include <linux/perf_regs.h>
#include <linux/regs_table.h>
#include <linux/sched.h>

#include <asm/ptrace.h>

static void offset_is_the_number(struct kunit *test)
{
	char name[8];

	for (int i = 0; i < NUM_GPRS; i++) {
		snprintf(name, sizeof(name), "r%02d", i);
		KUNIT_EXPECT_EQ(test, regs_query_register_offset(name), i);
		snprintf(name, sizeof(name), "r%d", i);
		KUNIT_EXPECT_EQ(test, regs_query_register_offset(name), i);
		KUNIT_EXPECT_STREQ(test, regs_query_register_name(i), name);
	}

	KUNIT_EXPECT_EQ(test, regs_query_register_offset("r16"), -EINVAL);
	KUNIT_EXPECT_NULL(test, regs_query_register_name(NUM_GPRS));
}

static void fp_comes_from_the_thread_in_user_mode_only(struct kunit *test)
{
	struct pt_regs user = { .psw.mask = PSW_MASK_PSTATE }, kernel = {};

	/* A kernel thread has no user state of its own here. */
	for (int i = 0; i < NUM_FPRS; i++)
		current->thread.ufpu.vxrs[i] = (__vector128) { .high = 0xf00 + i, .low = -1 };

	for (int i = 0; i < NUM_FPRS; i++) {
		KUNIT_EXPECT_EQ(test, perf_reg_value(&user, PERF_REG_S390_FP0 + i), 0xf00 + i);
		KUNIT_EXPECT_EQ(test, perf_reg_value(&kernel, PERF_REG_S390_FP0 + i), 0);
	}
}

static void psw_has_two_ids(struct kunit *test)
{
	struct pt_regs regs = { .psw = { .mask = 0x1111, .addr = 0x2222 } };

	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_S390_MASK), 0x1111);
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_S390_PC), 0x2222);
}

static struct kunit_case s390_regs_cases[] = {
	KUNIT_CASE(offset_is_the_number),
	KUNIT_CASE(fp_comes_from_the_thread_in_user_mode_only),
	KUNIT_CASE(psw_has_two_ids),
	{}
};

static struct kunit_suite s390_regs_suite = {
	.name = "regs_table_s390",
	.test_cases = s390_regs_cases,
};

kunit_test_suite(s390_regs_suite);
