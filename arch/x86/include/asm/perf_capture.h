/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_X86_PERF_CAPTURE_H
#define _ASM_X86_PERF_CAPTURE_H

#include <asm/perf_event.h>

/* perf_reg_value() finds the XMM registers behind the pt_regs that it is given. */
#define perf_arch_regs	x86_perf_regs

/* The values of the ids in PERF_REG_EXTENDED_MASK, lowest first; NULL if there are none. */
static inline const u64 *perf_arch_ext_regs(const struct x86_perf_regs *hw)
{
	return hw->xmm_regs;
}

#endif /* _ASM_X86_PERF_CAPTURE_H */
