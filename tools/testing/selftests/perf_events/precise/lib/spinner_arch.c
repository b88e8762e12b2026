// SPDX-License-Identifier: GPL-2.0
/*
 * Each architecture's registers, and the assembly that fills them. FILL loads
 * regs[i] from the i-th word behind POINTER, which is itself loaded last.
 *
 * The lists are written out, not taken from the kernel's table: they are what
 * that table is tested against.
 */
#include <asm/perf_regs.h>

#include "../../../kselftest.h"
#include "spinner.h"

#define BELOW(id)	((1ULL << (id)) - 1)

#if defined(__x86_64__)

#define R(text, ID)	{ .name = #text, .id = PERF_REG_X86_##ID }

static const struct general_reg regs[] = {
	R(ax, AX), R(bx, BX), R(cx, CX), R(dx, DX), R(si, SI), R(bp, BP), R(sp, SP), R(r8, R8),
	R(r9, R9), R(r10, R10), R(r11, R11), R(r12, R12), R(r13, R13), R(r14, R14), R(r15, R15),
	R(di, DI),
};

static const char * const perf_only[] = { "xmm0", "xmm15", NULL };

#define IP_ID	PERF_REG_X86_IP
#define IP_NAME	"ip"
#define IDS	(BELOW(PERF_REG_X86_64_MAX) & ~(0xfULL << PERF_REG_X86_DS))
#define POINTER	"rdi"
#define FILL	".irp reg, ax,bx,cx,dx,si,bp,sp,8,9,10,11,12,13,14,15,di\n"	\
		"mov .Lslot(%%rdi), %%r\\reg; .set .Lslot, .Lslot + 8\n"	\
		".endr\n"
#define NOP	"nop"
#define JUMP	"jmp"

#elif defined(__powerpc64__)

#define R(n)	{ .name = "r" #n, .alias = "gpr" #n, .id = PERF_REG_POWERPC_R##n }

static const struct general_reg regs[] = {
	{ .name = "ctr", .id = PERF_REG_POWERPC_CTR },
	{ .name = "link", .id = PERF_REG_POWERPC_LINK },
	R(0), R(1), R(2), R(3), R(4), R(5), R(6), R(7), R(8), R(9), R(10), R(11), R(12), R(13),
	R(14), R(15), R(16), R(17), R(18), R(19), R(20), R(21), R(22), R(23), R(24), R(25),
	R(26), R(27), R(28), R(29), R(30), R(31),
};

static const char * const perf_only[] = {
	"orig_gpr3", "sier", "mmcra", "mmcr0", "mmcr1", "mmcr2", "mmcr3", "sier2", "sier3",
	"pmc1", "pmc6", "sdar", "siar", NULL
};

#define IP_ID	PERF_REG_POWERPC_NIP
#define IP_NAME	"nip"
#define IDS	BELOW(PERF_REG_POWERPC_MAX)
#define POINTER	"r30"
#define FILL	"mr 31, 30; ld 0, 0(31); mtctr 0; ld 0, 8(31); mtlr 0\n"	\
		".rept 32\n"							\
		"ld .Lslot, 16 + 8 * .Lslot(31); .set .Lslot, .Lslot + 1\n"	\
		".endr\n"
#define NOP	"nop"
#define JUMP	"b"

#elif defined(__aarch64__)

#define R(n)	{ .name = "x" #n, .id = PERF_REG_ARM64_X##n }

static const struct general_reg regs[] = {
	{ .name = "sp", .id = PERF_REG_ARM64_SP },
	R(1), R(2), R(3), R(4), R(5), R(6), R(7), R(8), R(9), R(10), R(11), R(12), R(13), R(14),
	R(15), R(16), R(17), R(18), R(19), R(20), R(21), R(22), R(23), R(24), R(25), R(26),
	R(27), R(28), R(29),
	{ .name = "x30", .alias = "lr", .id = PERF_REG_ARM64_LR },
	R(0),
};

static const char * const perf_only[] = { "vg", NULL };

#define IP_ID	PERF_REG_ARM64_PC
#define IP_NAME	"pc"
#define IDS	BELOW(PERF_REG_ARM64_MAX)
#define POINTER	"x0"
#define FILL	"ldr x1, [x0]; mov sp, x1\n"					\
		".irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,"	\
		"21,22,23,24,25,26,27,28,29,30,0\n"				\
		".set .Lslot, .Lslot + 8; ldr x\\n, [x0, .Lslot]\n"		\
		".endr\n"
#define NOP	"nop"
#define JUMP	"b"

#elif defined(__riscv) && __riscv_xlen == 64

#define R(text, ID)	{ .name = #text, .id = PERF_REG_RISCV_##ID }

static const struct general_reg regs[] = {
	R(ra, RA), R(sp, SP), R(gp, GP), R(tp, TP), R(t0, T0), R(t1, T1), R(t2, T2), R(s0, S0),
	R(s1, S1), R(a0, A0), R(a1, A1), R(a2, A2), R(a3, A3), R(a4, A4), R(a5, A5), R(a6, A6),
	R(a7, A7), R(s2, S2), R(s3, S3), R(s4, S4), R(s5, S5), R(s6, S6), R(s7, S7), R(s8, S8),
	R(s9, S9), R(s10, S10), R(s11, S11), R(t3, T3), R(t4, T4), R(t5, T5), R(t6, T6),
};

/* Probe events see all that perf does, but know this one as epc. */
static const char * const perf_only[] = { "pc", NULL };

#define IP_ID	PERF_REG_RISCV_PC
#define IP_NAME	"epc"
#define IDS	BELOW(PERF_REG_RISCV_MAX)
#define POINTER	"t6"
#define FILL	".irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,"	\
		"21,22,23,24,25,26,27,28,29,30,31\n"				\
		"ld x\\n, 8 * (\\n - 1)(t6)\n"					\
		".endr\n"
#define NOP	"nop"
#define JUMP	"j"

#elif defined(__s390x__)

#define R(n)	{ .name = "r" #n, .id = PERF_REG_S390_R##n }

static const struct general_reg regs[] = {
	R(0), R(1), R(2), R(3), R(4), R(5), R(6), R(7), R(8), R(9), R(10), R(11), R(12), R(13),
	R(14), R(15),
};

static const char * const perf_only[] = { "fp0", "fp15", "mask", "pc", NULL };

#define IP_ID	PERF_REG_S390_PC
#define IP_NAME	NULL
#define IDS	BELOW(PERF_REG_S390_MAX)
#define POINTER	"r1"
#define FILL	"lmg %%r0, %%r15, 0(%%r1)\n"
#define NOP	"nopr %%r7"
#define JUMP	"j"

#endif

#ifdef FILL

const struct architecture architecture = {
	.regs		= regs,
	.nr_regs	= ARRAY_SIZE(regs),
	.ip_id		= IP_ID,
	.ip_name	= IP_NAME,
	.ids		= IDS,
	.perf_only	= perf_only,
};

/* It never returns, so there is nothing to save, and no clobber to declare. */
void fill_and_spin(const __u64 *values)
{
	register const __u64 *pointer asm(POINTER) = values;

	asm volatile(".set .Lslot, 0\n" FILL
		     ".globl spinner_ready, spinner_loop\n"
		     "spinner_ready: " NOP "\n"
		     "spinner_loop: 1: " JUMP " 1b\n"
		     : : "r" (pointer) : "memory");
}

#else

const struct architecture architecture;
const char spinner_ready[1], spinner_loop[1];

void fill_and_spin(const __u64 *values)
{
}

#endif
