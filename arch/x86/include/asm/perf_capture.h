/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_X86_PERF_CAPTURE_H
#define _ASM_X86_PERF_CAPTURE_H

#include <asm/perf_event.h>

/* perf_reg_value() finds the XMM registers behind the pt_regs that it is given. */
#define perf_arch_regs	x86_perf_regs

#endif /* _ASM_X86_PERF_CAPTURE_H */
