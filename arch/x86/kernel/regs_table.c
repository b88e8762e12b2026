// SPDX-License-Identifier: GPL-2.0
/* The x86 registers that probe events and perf can read. */

#include <linux/container_of.h>
#include <linux/perf_event.h>
#include <linux/perf_regs.h>
#include <linux/regs_table.h>

#include <asm/ptrace.h>

/*
 * XMM values hang off the structure around @regs. Only a PMU that claims
 * PERF_PMU_CAP_EXTENDED_REGS supplies that; for a bare pt_regs, such as an
 * interrupt's, these ids must not be asked for.
 */
static u64 get_xmm_half(struct pt_regs *regs, int id)
{
	const u64 *halves = container_of(regs, struct x86_perf_regs, regs)->xmm_regs;

	return halves ? halves[id - PERF_REG_X86_XMM0] : 0;
}

static const struct regs_row x86_regs[] = {
	REGS_SHARED("ax", ax, PERF_REG_X86_AX),
	REGS_SHARED("bx", bx, PERF_REG_X86_BX),
	REGS_SHARED("cx", cx, PERF_REG_X86_CX),
	REGS_SHARED("dx", dx, PERF_REG_X86_DX),
	REGS_SHARED("si", si, PERF_REG_X86_SI),
	REGS_SHARED("di", di, PERF_REG_X86_DI),
	REGS_SHARED("bp", bp, PERF_REG_X86_BP),
	REGS_SHARED("sp", sp, PERF_REG_X86_SP),
	REGS_SHARED("ip", ip, PERF_REG_X86_IP),
	REGS_SHARED("flags", flags, PERF_REG_X86_FLAGS),
	REGS_PROBE("orig_ax", orig_ax),
#ifdef CONFIG_X86_64
	/* The whole slot: FRED keeps more state above the selector. */
	REGS_SHARED("cs", csx, PERF_REG_X86_CS),
	REGS_SHARED("ss", ssx, PERF_REG_X86_SS),
	REGS_SHARED("r8", r8, PERF_REG_X86_R8),
	REGS_SHARED("r9", r9, PERF_REG_X86_R9),
	REGS_SHARED("r10", r10, PERF_REG_X86_R10),
	REGS_SHARED("r11", r11, PERF_REG_X86_R11),
	REGS_SHARED("r12", r12, PERF_REG_X86_R12),
	REGS_SHARED("r13", r13, PERF_REG_X86_R13),
	REGS_SHARED("r14", r14, PERF_REG_X86_R14),
	REGS_SHARED("r15", r15, PERF_REG_X86_R15),
#else
	/* Only 32-bit entry code saves the data segments. */
	REGS_SHARED("cs", cs, PERF_REG_X86_CS),
	REGS_SHARED("ss", ss, PERF_REG_X86_SS),
	REGS_SHARED("ds", ds, PERF_REG_X86_DS),
	REGS_SHARED("es", es, PERF_REG_X86_ES),
	REGS_SHARED("fs", fs, PERF_REG_X86_FS),
	REGS_SHARED("gs", gs, PERF_REG_X86_GS),
#endif
	REGS_GETTER("xmm0", 16, PERF_REG_X86_XMM0, get_xmm_half),
	REGS_GETTER("xmm1", 16, PERF_REG_X86_XMM1, get_xmm_half),
	REGS_GETTER("xmm2", 16, PERF_REG_X86_XMM2, get_xmm_half),
	REGS_GETTER("xmm3", 16, PERF_REG_X86_XMM3, get_xmm_half),
	REGS_GETTER("xmm4", 16, PERF_REG_X86_XMM4, get_xmm_half),
	REGS_GETTER("xmm5", 16, PERF_REG_X86_XMM5, get_xmm_half),
	REGS_GETTER("xmm6", 16, PERF_REG_X86_XMM6, get_xmm_half),
	REGS_GETTER("xmm7", 16, PERF_REG_X86_XMM7, get_xmm_half),
	REGS_GETTER("xmm8", 16, PERF_REG_X86_XMM8, get_xmm_half),
	REGS_GETTER("xmm9", 16, PERF_REG_X86_XMM9, get_xmm_half),
	REGS_GETTER("xmm10", 16, PERF_REG_X86_XMM10, get_xmm_half),
	REGS_GETTER("xmm11", 16, PERF_REG_X86_XMM11, get_xmm_half),
	REGS_GETTER("xmm12", 16, PERF_REG_X86_XMM12, get_xmm_half),
	REGS_GETTER("xmm13", 16, PERF_REG_X86_XMM13, get_xmm_half),
	REGS_GETTER("xmm14", 16, PERF_REG_X86_XMM14, get_xmm_half),
	REGS_GETTER("xmm15", 16, PERF_REG_X86_XMM15, get_xmm_half),
};

DEFINE_ARCH_REGS_TABLE(x86_regs);
