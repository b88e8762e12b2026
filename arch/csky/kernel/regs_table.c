// SPDX-License-Identifier: GPL-2.0
/* The C-SKY registers that probe events and perf can read. */

#include <linux/perf_regs.h>
#include <linux/regs_table.h>

#include <asm/ptrace.h>

static const struct regs_row csky_regs[] = {
	REGS_SHARED("tls", tls, PERF_REG_CSKY_TLS),
	REGS_SHARED("lr", lr, PERF_REG_CSKY_LR),
	REGS_SHARED("pc", pc, PERF_REG_CSKY_PC),
	REGS_SHARED("sr", sr, PERF_REG_CSKY_SR),
	REGS_SHARED("usp", usp, PERF_REG_CSKY_SP),
	REGS_SHARED("orig_a0", orig_a0, PERF_REG_CSKY_ORIG_A0),
	REGS_SHARED("a0", a0, PERF_REG_CSKY_A0),
	REGS_SHARED("a1", a1, PERF_REG_CSKY_A1),
	REGS_SHARED("a2", a2, PERF_REG_CSKY_A2),
	REGS_SHARED("a3", a3, PERF_REG_CSKY_A3),
	REGS_SHARED("regs[0]", regs[0], PERF_REG_CSKY_REGS0),
	REGS_SHARED("regs[1]", regs[1], PERF_REG_CSKY_REGS1),
	REGS_SHARED("regs[2]", regs[2], PERF_REG_CSKY_REGS2),
	REGS_SHARED("regs[3]", regs[3], PERF_REG_CSKY_REGS3),
	REGS_SHARED("regs[4]", regs[4], PERF_REG_CSKY_REGS4),
	REGS_SHARED("regs[5]", regs[5], PERF_REG_CSKY_REGS5),
	REGS_SHARED("regs[6]", regs[6], PERF_REG_CSKY_REGS6),
	REGS_SHARED("regs[7]", regs[7], PERF_REG_CSKY_REGS7),
	REGS_SHARED("regs[8]", regs[8], PERF_REG_CSKY_REGS8),
	REGS_SHARED("regs[9]", regs[9], PERF_REG_CSKY_REGS9),
#ifdef __CSKYABIV2__
	REGS_SHARED("exregs[0]", exregs[0], PERF_REG_CSKY_EXREGS0),
	REGS_SHARED("exregs[1]", exregs[1], PERF_REG_CSKY_EXREGS1),
	REGS_SHARED("exregs[2]", exregs[2], PERF_REG_CSKY_EXREGS2),
	REGS_SHARED("exregs[3]", exregs[3], PERF_REG_CSKY_EXREGS3),
	REGS_SHARED("exregs[4]", exregs[4], PERF_REG_CSKY_EXREGS4),
	REGS_SHARED("exregs[5]", exregs[5], PERF_REG_CSKY_EXREGS5),
	REGS_SHARED("exregs[6]", exregs[6], PERF_REG_CSKY_EXREGS6),
	REGS_SHARED("exregs[7]", exregs[7], PERF_REG_CSKY_EXREGS7),
	REGS_SHARED("exregs[8]", exregs[8], PERF_REG_CSKY_EXREGS8),
	REGS_SHARED("exregs[9]", exregs[9], PERF_REG_CSKY_EXREGS9),
	REGS_SHARED("exregs[10]", exregs[10], PERF_REG_CSKY_EXREGS10),
	REGS_SHARED("exregs[11]", exregs[11], PERF_REG_CSKY_EXREGS11),
	REGS_SHARED("exregs[12]", exregs[12], PERF_REG_CSKY_EXREGS12),
	REGS_SHARED("exregs[13]", exregs[13], PERF_REG_CSKY_EXREGS13),
	REGS_SHARED("exregs[14]", exregs[14], PERF_REG_CSKY_EXREGS14),
	REGS_SHARED("rhi", rhi, PERF_REG_CSKY_HI),
	REGS_SHARED("rlo", rlo, PERF_REG_CSKY_LO),
	REGS_SHARED("dcsr", dcsr, PERF_REG_CSKY_DCSR),
#endif
};

DEFINE_ARCH_REGS_TABLE(csky_regs);
