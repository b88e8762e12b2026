/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the rest of QEMU calls in the PMU model.  All of it runs on the CPU's
 * own thread, and does nothing for a CPU that is not one of the pmu-* models.
 */
#ifndef I386_PMU_HOOKS_H
#define I386_PMU_HOOKS_H

#include "cpu.h"

/* Add the PMU's bits to what QEMU has answered for @leaf. */
void x86_pmu_cpuid(CPUX86State *env, uint32_t leaf, uint32_t *eax,
                   uint32_t *ebx, uint32_t *ecx, uint32_t *edx);

/* Replace or amend QEMU's answer in @val, if the PMU has a say in @msr. */
void x86_pmu_rdmsr(CPUX86State *env, uint32_t msr, uint64_t *val);

/* Returns whether @msr is the PMU's. */
bool x86_pmu_wrmsr(CPUX86State *env, uint32_t msr, uint64_t val);

/* Returns false without a PMU; raises #GP if ECX names no counter. */
bool x86_pmu_rdpmc(CPUX86State *env, uintptr_t ra);

/* A helper (x87, XSAVE) has probed @size bytes that it is about to access. */
void x86_pmu_block_access(CPUX86State *env, vaddr addr, unsigned size,
                          MMUAccessType type, int mmu_idx);

/* The current instruction is being unwound, to fault or to run again. */
void x86_pmu_cancel(CPUX86State *env);

/* An exception or a software interrupt is about to be delivered. */
void x86_pmu_exception(CPUX86State *env);

/*
 * The CPU is between two instructions and about to choose an interrupt.
 * Returns CPU_INTERRUPT_NMI if the last instruction has made that pending.
 */
int x86_pmu_before_interrupt(CPUX86State *env);

/* An NMI, from whatever source, is about to be delivered. */
void x86_pmu_nmi_taken(CPUX86State *env);

/* HLT or PAUSE has completed. */
void x86_pmu_halt(CPUX86State *env);
void x86_pmu_pause(CPUX86State *env);

#endif
