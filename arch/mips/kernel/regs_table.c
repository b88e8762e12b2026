// SPDX-License-Identifier: GPL-2.0
/* The MIPS registers that probe events and perf can read. */

/* A 32-bit kernel reports a value as a 64-bit CPU would hold it. */
#define REGS_ARCH_FIELD_FLAGS	REGS_SIGN_EXTEND

#include <linux/perf_regs.h>
#include <linux/regs_table.h>

#include <asm/ptrace.h>

static const struct regs_row mips_regs[] = {
	REGS_PROBE("r0", regs[0]),
	REGS_SHARED("r1", regs[1], PERF_REG_MIPS_R1),
	REGS_SHARED("r2", regs[2], PERF_REG_MIPS_R2),
	REGS_SHARED("r3", regs[3], PERF_REG_MIPS_R3),
	REGS_SHARED("r4", regs[4], PERF_REG_MIPS_R4),
	REGS_SHARED("r5", regs[5], PERF_REG_MIPS_R5),
	REGS_SHARED("r6", regs[6], PERF_REG_MIPS_R6),
	REGS_SHARED("r7", regs[7], PERF_REG_MIPS_R7),
	REGS_SHARED("r8", regs[8], PERF_REG_MIPS_R8),
	REGS_SHARED("r9", regs[9], PERF_REG_MIPS_R9),
	REGS_SHARED("r10", regs[10], PERF_REG_MIPS_R10),
	REGS_SHARED("r11", regs[11], PERF_REG_MIPS_R11),
	REGS_SHARED("r12", regs[12], PERF_REG_MIPS_R12),
	REGS_SHARED("r13", regs[13], PERF_REG_MIPS_R13),
	REGS_SHARED("r14", regs[14], PERF_REG_MIPS_R14),
	REGS_SHARED("r15", regs[15], PERF_REG_MIPS_R15),
	REGS_SHARED("r16", regs[16], PERF_REG_MIPS_R16),
	REGS_SHARED("r17", regs[17], PERF_REG_MIPS_R17),
	REGS_SHARED("r18", regs[18], PERF_REG_MIPS_R18),
	REGS_SHARED("r19", regs[19], PERF_REG_MIPS_R19),
	REGS_SHARED("r20", regs[20], PERF_REG_MIPS_R20),
	REGS_SHARED("r21", regs[21], PERF_REG_MIPS_R21),
	REGS_SHARED("r22", regs[22], PERF_REG_MIPS_R22),
	REGS_SHARED("r23", regs[23], PERF_REG_MIPS_R23),
	REGS_SHARED("r24", regs[24], PERF_REG_MIPS_R24),
	REGS_SHARED("r25", regs[25], PERF_REG_MIPS_R25),
	/*
	 * k0 and k1 belong to the exception handlers, which do not save them.
	 * Their ids stay valid, since perf asks for every id when it unwinds.
	 */
	REGS_SHARED("r26", regs[26], PERF_REG_MIPS_R26, .get = regs_get_zero),
	REGS_SHARED("r27", regs[27], PERF_REG_MIPS_R27, .get = regs_get_zero),
	REGS_SHARED("r28", regs[28], PERF_REG_MIPS_R28),
	REGS_SHARED("r29", regs[29], PERF_REG_MIPS_R29),
	REGS_SHARED("r30", regs[30], PERF_REG_MIPS_R30),
	REGS_SHARED("r31", regs[31], PERF_REG_MIPS_R31),
	REGS_SHARED("c0_epc", cp0_epc, PERF_REG_MIPS_PC),
	REGS_PROBE("c0_status", cp0_status),
	REGS_PROBE("c0_badvaddr", cp0_badvaddr),
	REGS_PROBE("c0_cause", cp0_cause),
	REGS_PROBE("hi", hi),
	REGS_PROBE("lo", lo),
#ifdef CONFIG_CPU_HAS_SMARTMIPS
	REGS_PROBE("acx", acx),
#endif
#ifdef CONFIG_CPU_CAVIUM_OCTEON
	REGS_PROBE("mpl0", mpl[0]),
	REGS_PROBE("mpl1", mpl[1]),
	REGS_PROBE("mpl2", mpl[2]),
	REGS_PROBE("mtp0", mtp[0]),
	REGS_PROBE("mtp1", mtp[1]),
	REGS_PROBE("mtp2", mtp[2]),
#endif
};

DEFINE_ARCH_REGS_TABLE(mips_regs);
