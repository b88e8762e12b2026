// SPDX-License-Identifier: GPL-2.0
/* The powerpc registers that probe events and perf can read. */

#include <linux/perf_event.h>
#include <linux/perf_regs.h>
#include <linux/regs_table.h>

#include <asm/ptrace.h>
#include <asm/reg.h>

#if defined(CONFIG_PERF_EVENTS) && defined(CONFIG_PPC64)

/* A PMU interrupt has no fault to report, so its handler keeps SIER in dar... */
static u64 get_sier(struct pt_regs *regs, int id)
{
	return !IS_ENABLED(CONFIG_FSL_EMB_PERF_EVENT) && is_sier_available() ? regs->dar : 0;
}

/* ...and MMCRA in dsisr. The embedded PMU has neither register. */
static u64 get_mmcra(struct pt_regs *regs, int id)
{
	return IS_ENABLED(CONFIG_FSL_EMB_PERF_EVENT) ? 0 : regs->dsisr;
}

/* By now the counters have been rearmed; the handler kept what they held. */
static u64 get_pmc(struct pt_regs *regs, int id)
{
	return get_pmcs_ext_regs(id - PERF_REG_POWERPC_PMC1);
}

/* The number of an SPR is part of the instruction, so each needs a function. */
#define DEFINE_SPR_GETTER(name, spr)					\
	static u64 get_##name(struct pt_regs *regs, int id) { return mfspr(spr); }

DEFINE_SPR_GETTER(mmcr0, SPRN_MMCR0)
DEFINE_SPR_GETTER(mmcr1, SPRN_MMCR1)
DEFINE_SPR_GETTER(mmcr2, SPRN_MMCR2)
DEFINE_SPR_GETTER(mmcr3, SPRN_MMCR3)
DEFINE_SPR_GETTER(sier2, SPRN_SIER2)
DEFINE_SPR_GETTER(sier3, SPRN_SIER3)
DEFINE_SPR_GETTER(sdar, SPRN_SDAR)
DEFINE_SPR_GETTER(siar, SPRN_SIAR)

/* The PMU's driver sets this mask when it registers. */
static bool pmu_has(int id)
{
	return PERF_REG_EXTENDED_MASK & BIT_ULL(id);
}

#endif

static const struct regs_row powerpc_regs[] = {
	REGS_SHARED("r0", gpr[0], PERF_REG_POWERPC_R0),
	REGS_SHARED("r1", gpr[1], PERF_REG_POWERPC_R1),
	REGS_SHARED("r2", gpr[2], PERF_REG_POWERPC_R2),
	REGS_SHARED("r3", gpr[3], PERF_REG_POWERPC_R3),
	REGS_SHARED("r4", gpr[4], PERF_REG_POWERPC_R4),
	REGS_SHARED("r5", gpr[5], PERF_REG_POWERPC_R5),
	REGS_SHARED("r6", gpr[6], PERF_REG_POWERPC_R6),
	REGS_SHARED("r7", gpr[7], PERF_REG_POWERPC_R7),
	REGS_SHARED("r8", gpr[8], PERF_REG_POWERPC_R8),
	REGS_SHARED("r9", gpr[9], PERF_REG_POWERPC_R9),
	REGS_SHARED("r10", gpr[10], PERF_REG_POWERPC_R10),
	REGS_SHARED("r11", gpr[11], PERF_REG_POWERPC_R11),
	REGS_SHARED("r12", gpr[12], PERF_REG_POWERPC_R12),
	REGS_SHARED("r13", gpr[13], PERF_REG_POWERPC_R13),
	REGS_SHARED("r14", gpr[14], PERF_REG_POWERPC_R14),
	REGS_SHARED("r15", gpr[15], PERF_REG_POWERPC_R15),
	REGS_SHARED("r16", gpr[16], PERF_REG_POWERPC_R16),
	REGS_SHARED("r17", gpr[17], PERF_REG_POWERPC_R17),
	REGS_SHARED("r18", gpr[18], PERF_REG_POWERPC_R18),
	REGS_SHARED("r19", gpr[19], PERF_REG_POWERPC_R19),
	REGS_SHARED("r20", gpr[20], PERF_REG_POWERPC_R20),
	REGS_SHARED("r21", gpr[21], PERF_REG_POWERPC_R21),
	REGS_SHARED("r22", gpr[22], PERF_REG_POWERPC_R22),
	REGS_SHARED("r23", gpr[23], PERF_REG_POWERPC_R23),
	REGS_SHARED("r24", gpr[24], PERF_REG_POWERPC_R24),
	REGS_SHARED("r25", gpr[25], PERF_REG_POWERPC_R25),
	REGS_SHARED("r26", gpr[26], PERF_REG_POWERPC_R26),
	REGS_SHARED("r27", gpr[27], PERF_REG_POWERPC_R27),
	REGS_SHARED("r28", gpr[28], PERF_REG_POWERPC_R28),
	REGS_SHARED("r29", gpr[29], PERF_REG_POWERPC_R29),
	REGS_SHARED("r30", gpr[30], PERF_REG_POWERPC_R30),
	REGS_SHARED("r31", gpr[31], PERF_REG_POWERPC_R31),
	REGS_SHARED("nip", nip, PERF_REG_POWERPC_NIP),
	REGS_SHARED("msr", msr, PERF_REG_POWERPC_MSR),
	REGS_SHARED("ctr", ctr, PERF_REG_POWERPC_CTR),
	REGS_SHARED("link", link, PERF_REG_POWERPC_LINK),
	REGS_SHARED("xer", xer, PERF_REG_POWERPC_XER),
	REGS_SHARED("ccr", ccr, PERF_REG_POWERPC_CCR),
#ifdef CONFIG_PPC64
	REGS_SHARED("softe", softe, PERF_REG_POWERPC_SOFTE),
#else
	REGS_SHARED("mq", mq, PERF_REG_POWERPC_SOFTE),
#endif
	REGS_SHARED("trap", trap, PERF_REG_POWERPC_TRAP),
	REGS_SHARED("dar", dar, PERF_REG_POWERPC_DAR),
	REGS_SHARED("dsisr", dsisr, PERF_REG_POWERPC_DSISR),
	REGS_PERF("orig_gpr3", orig_gpr3, PERF_REG_POWERPC_ORIG_R3),

	/* The PMU's registers */
#if defined(CONFIG_PERF_EVENTS) && defined(CONFIG_PPC64)
	REGS_GETTER("sier", 8, PERF_REG_POWERPC_SIER, get_sier),
	REGS_GETTER("mmcra", 8, PERF_REG_POWERPC_MMCRA, get_mmcra),
	REGS_GETTER("mmcr0", 8, PERF_REG_POWERPC_MMCR0, get_mmcr0, .available = pmu_has),
	REGS_GETTER("mmcr1", 8, PERF_REG_POWERPC_MMCR1, get_mmcr1, .available = pmu_has),
	REGS_GETTER("mmcr2", 8, PERF_REG_POWERPC_MMCR2, get_mmcr2, .available = pmu_has),
	REGS_GETTER("mmcr3", 8, PERF_REG_POWERPC_MMCR3, get_mmcr3, .available = pmu_has),
	REGS_GETTER("sier2", 8, PERF_REG_POWERPC_SIER2, get_sier2, .available = pmu_has),
	REGS_GETTER("sier3", 8, PERF_REG_POWERPC_SIER3, get_sier3, .available = pmu_has),
	REGS_GETTER("pmc1", 8, PERF_REG_POWERPC_PMC1, get_pmc, .available = pmu_has),
	REGS_GETTER("pmc2", 8, PERF_REG_POWERPC_PMC2, get_pmc, .available = pmu_has),
	REGS_GETTER("pmc3", 8, PERF_REG_POWERPC_PMC3, get_pmc, .available = pmu_has),
	REGS_GETTER("pmc4", 8, PERF_REG_POWERPC_PMC4, get_pmc, .available = pmu_has),
	REGS_GETTER("pmc5", 8, PERF_REG_POWERPC_PMC5, get_pmc, .available = pmu_has),
	REGS_GETTER("pmc6", 8, PERF_REG_POWERPC_PMC6, get_pmc, .available = pmu_has),
	REGS_GETTER("sdar", 8, PERF_REG_POWERPC_SDAR, get_sdar, .available = pmu_has),
	REGS_GETTER("siar", 8, PERF_REG_POWERPC_SIAR, get_siar, .available = pmu_has),
#else
	REGS_GETTER("sier", 8, PERF_REG_POWERPC_SIER, regs_get_zero),
	REGS_GETTER("mmcra", 8, PERF_REG_POWERPC_MMCRA, regs_get_zero),
#endif

	REGS_ALIAS("gpr0", gpr[0]),
	REGS_ALIAS("gpr1", gpr[1]),
	REGS_ALIAS("gpr2", gpr[2]),
	REGS_ALIAS("gpr3", gpr[3]),
	REGS_ALIAS("gpr4", gpr[4]),
	REGS_ALIAS("gpr5", gpr[5]),
	REGS_ALIAS("gpr6", gpr[6]),
	REGS_ALIAS("gpr7", gpr[7]),
	REGS_ALIAS("gpr8", gpr[8]),
	REGS_ALIAS("gpr9", gpr[9]),
	REGS_ALIAS("gpr10", gpr[10]),
	REGS_ALIAS("gpr11", gpr[11]),
	REGS_ALIAS("gpr12", gpr[12]),
	REGS_ALIAS("gpr13", gpr[13]),
	REGS_ALIAS("gpr14", gpr[14]),
	REGS_ALIAS("gpr15", gpr[15]),
	REGS_ALIAS("gpr16", gpr[16]),
	REGS_ALIAS("gpr17", gpr[17]),
	REGS_ALIAS("gpr18", gpr[18]),
	REGS_ALIAS("gpr19", gpr[19]),
	REGS_ALIAS("gpr20", gpr[20]),
	REGS_ALIAS("gpr21", gpr[21]),
	REGS_ALIAS("gpr22", gpr[22]),
	REGS_ALIAS("gpr23", gpr[23]),
	REGS_ALIAS("gpr24", gpr[24]),
	REGS_ALIAS("gpr25", gpr[25]),
	REGS_ALIAS("gpr26", gpr[26]),
	REGS_ALIAS("gpr27", gpr[27]),
	REGS_ALIAS("gpr28", gpr[28]),
	REGS_ALIAS("gpr29", gpr[29]),
	REGS_ALIAS("gpr30", gpr[30]),
	REGS_ALIAS("gpr31", gpr[31]),
};

DEFINE_ARCH_REGS_TABLE(powerpc_regs);
