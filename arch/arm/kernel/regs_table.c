// SPDX-License-Identifier: GPL-2.0
/* The Arm registers that probe events and perf can read. */

#include <linux/perf_regs.h>
#include <linux/regs_table.h>

#include <asm/ptrace.h>

static const struct regs_row arm_regs[] = {
	REGS_SHARED("r0", ARM_r0, PERF_REG_ARM_R0),
	REGS_SHARED("r1", ARM_r1, PERF_REG_ARM_R1),
	REGS_SHARED("r2", ARM_r2, PERF_REG_ARM_R2),
	REGS_SHARED("r3", ARM_r3, PERF_REG_ARM_R3),
	REGS_SHARED("r4", ARM_r4, PERF_REG_ARM_R4),
	REGS_SHARED("r5", ARM_r5, PERF_REG_ARM_R5),
	REGS_SHARED("r6", ARM_r6, PERF_REG_ARM_R6),
	REGS_SHARED("r7", ARM_r7, PERF_REG_ARM_R7),
	REGS_SHARED("r8", ARM_r8, PERF_REG_ARM_R8),
	REGS_SHARED("r9", ARM_r9, PERF_REG_ARM_R9),
	REGS_SHARED("r10", ARM_r10, PERF_REG_ARM_R10),
	REGS_SHARED("fp", ARM_fp, PERF_REG_ARM_FP),
	REGS_SHARED("ip", ARM_ip, PERF_REG_ARM_IP),
	REGS_SHARED("sp", ARM_sp, PERF_REG_ARM_SP),
	REGS_SHARED("lr", ARM_lr, PERF_REG_ARM_LR),
	REGS_SHARED("pc", ARM_pc, PERF_REG_ARM_PC),
	REGS_PROBE("cpsr", ARM_cpsr),
	REGS_PROBE("ORIG_r0", ARM_ORIG_r0),
};

DEFINE_ARCH_REGS_TABLE(arm_regs);
