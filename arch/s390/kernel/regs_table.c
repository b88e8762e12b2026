// SPDX-License-Identifier: GPL-2.0
/* The s390 registers that probe events and perf can read. */

/* Here regs_get_register() takes the number of a general register. */
#define REGS_ARCH_PROBE_OFFSET(offset)					\
	(((offset) - offsetof(struct pt_regs, gprs)) / sizeof(unsigned long))

#include <linux/kstrtox.h>
#include <linux/perf_regs.h>
#include <linux/regs_table.h>
#include <linux/sched.h>

#include <asm/ptrace.h>

/*
 * A floating-point register is the left half of a vector register. The thread
 * holds only user space's, as perf_get_regs_user() last saved them.
 */
static u64 get_fp(struct pt_regs *regs, int id)
{
	return user_mode(regs) ? current->thread.ufpu.vxrs[id - PERF_REG_S390_FP0].high : 0;
}

static const struct regs_row s390_rows[] = {
	REGS_SHARED("r0", gprs[0], PERF_REG_S390_R0),
	REGS_SHARED("r1", gprs[1], PERF_REG_S390_R1),
	REGS_SHARED("r2", gprs[2], PERF_REG_S390_R2),
	REGS_SHARED("r3", gprs[3], PERF_REG_S390_R3),
	REGS_SHARED("r4", gprs[4], PERF_REG_S390_R4),
	REGS_SHARED("r5", gprs[5], PERF_REG_S390_R5),
	REGS_SHARED("r6", gprs[6], PERF_REG_S390_R6),
	REGS_SHARED("r7", gprs[7], PERF_REG_S390_R7),
	REGS_SHARED("r8", gprs[8], PERF_REG_S390_R8),
	REGS_SHARED("r9", gprs[9], PERF_REG_S390_R9),
	REGS_SHARED("r10", gprs[10], PERF_REG_S390_R10),
	REGS_SHARED("r11", gprs[11], PERF_REG_S390_R11),
	REGS_SHARED("r12", gprs[12], PERF_REG_S390_R12),
	REGS_SHARED("r13", gprs[13], PERF_REG_S390_R13),
	REGS_SHARED("r14", gprs[14], PERF_REG_S390_R14),
	REGS_SHARED("r15", gprs[15], PERF_REG_S390_R15),
	REGS_GETTER("fp0", 8, PERF_REG_S390_FP0, get_fp),
	REGS_GETTER("fp1", 8, PERF_REG_S390_FP1, get_fp),
	REGS_GETTER("fp2", 8, PERF_REG_S390_FP2, get_fp),
	REGS_GETTER("fp3", 8, PERF_REG_S390_FP3, get_fp),
	REGS_GETTER("fp4", 8, PERF_REG_S390_FP4, get_fp),
	REGS_GETTER("fp5", 8, PERF_REG_S390_FP5, get_fp),
	REGS_GETTER("fp6", 8, PERF_REG_S390_FP6, get_fp),
	REGS_GETTER("fp7", 8, PERF_REG_S390_FP7, get_fp),
	REGS_GETTER("fp8", 8, PERF_REG_S390_FP8, get_fp),
	REGS_GETTER("fp9", 8, PERF_REG_S390_FP9, get_fp),
	REGS_GETTER("fp10", 8, PERF_REG_S390_FP10, get_fp),
	REGS_GETTER("fp11", 8, PERF_REG_S390_FP11, get_fp),
	REGS_GETTER("fp12", 8, PERF_REG_S390_FP12, get_fp),
	REGS_GETTER("fp13", 8, PERF_REG_S390_FP13, get_fp),
	REGS_GETTER("fp14", 8, PERF_REG_S390_FP14, get_fp),
	REGS_GETTER("fp15", 8, PERF_REG_S390_FP15, get_fp),
	REGS_PERF("mask", psw.mask, PERF_REG_S390_MASK),
	REGS_PERF("pc", psw.addr, PERF_REG_S390_PC),
};

DEFINE_ARCH_REGS_TABLE(s390_rows);

/* Probe events have always taken any spelling of the number, such as r07. */
const char *arch_regs_probe_name(const char *typed)
{
	u8 number;

	if (typed[0] == 'r' && !kstrtou8(typed + 1, 10, &number) && number < NUM_GPRS)
		return s390_rows[number].name;

	return typed;
}
