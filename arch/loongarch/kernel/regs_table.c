// SPDX-License-Identifier: GPL-2.0
/* The LoongArch registers that probe events and perf can read. */

#include <linux/perf_regs.h>
#include <linux/regs_table.h>

#include <asm/ptrace.h>

static const struct regs_row loongarch_regs[] = {
	/* r0 is always zero, so perf gives id 0 to the program counter. */
	REGS_PROBE("r0", regs[0]),
	REGS_SHARED("csr_era", csr_era, PERF_REG_LOONGARCH_PC),
	REGS_SHARED("r1", regs[1], PERF_REG_LOONGARCH_R1),
	REGS_SHARED("r2", regs[2], PERF_REG_LOONGARCH_R2),
	REGS_SHARED("r3", regs[3], PERF_REG_LOONGARCH_R3),
	REGS_SHARED("r4", regs[4], PERF_REG_LOONGARCH_R4),
	REGS_SHARED("r5", regs[5], PERF_REG_LOONGARCH_R5),
	REGS_SHARED("r6", regs[6], PERF_REG_LOONGARCH_R6),
	REGS_SHARED("r7", regs[7], PERF_REG_LOONGARCH_R7),
	REGS_SHARED("r8", regs[8], PERF_REG_LOONGARCH_R8),
	REGS_SHARED("r9", regs[9], PERF_REG_LOONGARCH_R9),
	REGS_SHARED("r10", regs[10], PERF_REG_LOONGARCH_R10),
	REGS_SHARED("r11", regs[11], PERF_REG_LOONGARCH_R11),
	REGS_SHARED("r12", regs[12], PERF_REG_LOONGARCH_R12),
	REGS_SHARED("r13", regs[13], PERF_REG_LOONGARCH_R13),
	REGS_SHARED("r14", regs[14], PERF_REG_LOONGARCH_R14),
	REGS_SHARED("r15", regs[15], PERF_REG_LOONGARCH_R15),
	REGS_SHARED("r16", regs[16], PERF_REG_LOONGARCH_R16),
	REGS_SHARED("r17", regs[17], PERF_REG_LOONGARCH_R17),
	REGS_SHARED("r18", regs[18], PERF_REG_LOONGARCH_R18),
	REGS_SHARED("r19", regs[19], PERF_REG_LOONGARCH_R19),
	REGS_SHARED("r20", regs[20], PERF_REG_LOONGARCH_R20),
	REGS_SHARED("r21", regs[21], PERF_REG_LOONGARCH_R21),
	REGS_SHARED("r22", regs[22], PERF_REG_LOONGARCH_R22),
	REGS_SHARED("r23", regs[23], PERF_REG_LOONGARCH_R23),
	REGS_SHARED("r24", regs[24], PERF_REG_LOONGARCH_R24),
	REGS_SHARED("r25", regs[25], PERF_REG_LOONGARCH_R25),
	REGS_SHARED("r26", regs[26], PERF_REG_LOONGARCH_R26),
	REGS_SHARED("r27", regs[27], PERF_REG_LOONGARCH_R27),
	REGS_SHARED("r28", regs[28], PERF_REG_LOONGARCH_R28),
	REGS_SHARED("r29", regs[29], PERF_REG_LOONGARCH_R29),
	REGS_SHARED("r30", regs[30], PERF_REG_LOONGARCH_R30),
	REGS_SHARED("r31", regs[31], PERF_REG_LOONGARCH_R31),
	REGS_PROBE("orig_a0", orig_a0),
	REGS_PROBE("csr_badvaddr", csr_badvaddr),
	REGS_PROBE("csr_crmd", csr_crmd),
	REGS_PROBE("csr_prmd", csr_prmd),
	REGS_PROBE("csr_euen", csr_euen),
	REGS_PROBE("csr_ecfg", csr_ecfg),
	REGS_PROBE("csr_estat", csr_estat),
};

DEFINE_ARCH_REGS_TABLE(loongarch_regs);
