// SPDX-License-Identifier: GPL-2.0
/* The arm64 registers that probe events and perf can read. */

#include <linux/cpufeature.h>
#include <linux/perf_regs.h>
#include <linux/regs_table.h>
#include <linux/sched.h>

#include <asm/ptrace.h>

/*
 * A sample of an AArch32 task may be read by a tool of either width, so it has
 * to make sense in both numberings. Arm's ids 0 to 14 already coincide with x0
 * to x14, but its id 15 is the PC. A 64-bit tool, for its part, wants the
 * task's stack pointer and link register under the ids that it knows.
 */
static u64 get_x15(struct pt_regs *regs, int id)
{
	return compat_user_mode(regs) ? regs->pc : regs->regs[15];
}

static u64 get_lr(struct pt_regs *regs, int id)
{
	return compat_user_mode(regs) ? regs->compat_lr : regs->regs[30];
}

static u64 get_sp(struct pt_regs *regs, int id)
{
	return compat_user_mode(regs) ? regs->compat_sp : regs->sp;
}

/* DWARF's pseudo-register: how many 64-bit granules an SVE vector has. */
static u64 get_vg(struct pt_regs *regs, int id)
{
	return task_get_sve_vl(current) / sizeof(u64);
}

static bool has_sve(int id)
{
	return system_supports_sve();
}

static const struct regs_row arm64_regs[] = {
	REGS_SHARED("x0", regs[0], PERF_REG_ARM64_X0),
	REGS_SHARED("x1", regs[1], PERF_REG_ARM64_X1),
	REGS_SHARED("x2", regs[2], PERF_REG_ARM64_X2),
	REGS_SHARED("x3", regs[3], PERF_REG_ARM64_X3),
	REGS_SHARED("x4", regs[4], PERF_REG_ARM64_X4),
	REGS_SHARED("x5", regs[5], PERF_REG_ARM64_X5),
	REGS_SHARED("x6", regs[6], PERF_REG_ARM64_X6),
	REGS_SHARED("x7", regs[7], PERF_REG_ARM64_X7),
	REGS_SHARED("x8", regs[8], PERF_REG_ARM64_X8),
	REGS_SHARED("x9", regs[9], PERF_REG_ARM64_X9),
	REGS_SHARED("x10", regs[10], PERF_REG_ARM64_X10),
	REGS_SHARED("x11", regs[11], PERF_REG_ARM64_X11),
	REGS_SHARED("x12", regs[12], PERF_REG_ARM64_X12),
	REGS_SHARED("x13", regs[13], PERF_REG_ARM64_X13),
	REGS_SHARED("x14", regs[14], PERF_REG_ARM64_X14),
	REGS_SHARED("x15", regs[15], PERF_REG_ARM64_X15, .get = get_x15),
	REGS_SHARED("x16", regs[16], PERF_REG_ARM64_X16),
	REGS_SHARED("x17", regs[17], PERF_REG_ARM64_X17),
	REGS_SHARED("x18", regs[18], PERF_REG_ARM64_X18),
	REGS_SHARED("x19", regs[19], PERF_REG_ARM64_X19),
	REGS_SHARED("x20", regs[20], PERF_REG_ARM64_X20),
	REGS_SHARED("x21", regs[21], PERF_REG_ARM64_X21),
	REGS_SHARED("x22", regs[22], PERF_REG_ARM64_X22),
	REGS_SHARED("x23", regs[23], PERF_REG_ARM64_X23),
	REGS_SHARED("x24", regs[24], PERF_REG_ARM64_X24),
	REGS_SHARED("x25", regs[25], PERF_REG_ARM64_X25),
	REGS_SHARED("x26", regs[26], PERF_REG_ARM64_X26),
	REGS_SHARED("x27", regs[27], PERF_REG_ARM64_X27),
	REGS_SHARED("x28", regs[28], PERF_REG_ARM64_X28),
	REGS_SHARED("x29", regs[29], PERF_REG_ARM64_X29),
	REGS_SHARED("x30", regs[30], PERF_REG_ARM64_LR, .get = get_lr),
	REGS_ALIAS("lr", regs[30]),
	REGS_SHARED("sp", sp, PERF_REG_ARM64_SP, .get = get_sp),
	REGS_SHARED("pc", pc, PERF_REG_ARM64_PC),
	REGS_PROBE("pstate", pstate),
	REGS_GETTER("vg", 8, PERF_REG_ARM64_VG, get_vg, .available = has_sve),
};

DEFINE_ARCH_REGS_TABLE(arm64_regs);
