// SPDX-License-Identifier: GPL-2.0
/* Tests of what is particular to the powerpc register table. */

#include <kunit/test.h>
#include <linux/irqflags.h>
#include <linux/perf_event.h>
#include <linux/perf_regs.h>
#include <linux/regs_table.h>

#include <asm/reg.h>

static void accepted_ids_follow_the_pmu(struct kunit *test)
{
	u64 accepted = 0;

	for (int id = 0; id < REGS_NR_PERF_IDS; id++) {
		if (!perf_reg_validate(BIT_ULL(id)))
			accepted |= BIT_ULL(id);
	}

	KUNIT_EXPECT_EQ(test, accepted, PERF_REG_PMU_MASK | PERF_REG_EXTENDED_MASK);
}

static void sier_and_mmcra_share_the_fault_slots(struct kunit *test)
{
	bool server = IS_ENABLED(CONFIG_PPC64) && !IS_ENABLED(CONFIG_FSL_EMB_PERF_EVENT);
	struct pt_regs regs = { .dar = 0x51e4, .dsisr = 0x33c4a };

	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_POWERPC_DAR), 0x51e4);
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_POWERPC_DSISR), 0x33c4a);
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_POWERPC_SIER),
			server && is_sier_available() ? 0x51e4 : 0);
	KUNIT_EXPECT_EQ(test, perf_reg_value(&regs, PERF_REG_POWERPC_MMCRA), server ? 0x33c4a : 0);
}

#ifdef CONFIG_PPC64

struct reading {
	u64 held;	/* a CPU need not implement every bit that was written */
	u64 sampled;
};

/* Defines a function that samples the SPR while it holds a value, and puts the old one back. */
#define DEFINE_SPR_READING(name)						\
static struct reading read_##name(unsigned long value)				\
{										\
	struct pt_regs regs = {};						\
	unsigned long flags, saved;						\
	struct reading reading;							\
										\
	local_irq_save(flags);							\
	hard_irq_disable();							\
	saved = mfspr(SPRN_##name);						\
	mtspr(SPRN_##name, value);						\
	reading.held = mfspr(SPRN_##name);					\
	reading.sampled = perf_reg_value(&regs, PERF_REG_POWERPC_##name);	\
	mtspr(SPRN_##name, saved);						\
	local_irq_restore(flags);						\
	return reading;								\
}

DEFINE_SPR_READING(MMCR0)
DEFINE_SPR_READING(MMCR1)
DEFINE_SPR_READING(MMCR2)
DEFINE_SPR_READING(MMCR3)
DEFINE_SPR_READING(SIER2)
DEFINE_SPR_READING(SIER3)
DEFINE_SPR_READING(SDAR)
DEFINE_SPR_READING(SIAR)

struct spr_case {
	const char	*name;
	int		id;
	struct reading	(*read)(unsigned long value);
	unsigned long	value;
};

static const struct spr_case sprs[] = {
	{ "mmcr0", PERF_REG_POWERPC_MMCR0, read_MMCR0, MMCR0_FC | MMCR0_FCS },
	{ "mmcr1", PERF_REG_POWERPC_MMCR1, read_MMCR1, 0x1e000000 },
	{ "mmcr2", PERF_REG_POWERPC_MMCR2, read_MMCR2, 1UL << 63 },
	{ "mmcr3", PERF_REG_POWERPC_MMCR3, read_MMCR3, 1UL << 49 },
	{ "sier2", PERF_REG_POWERPC_SIER2, read_SIER2, 0x200 },
	{ "sier3", PERF_REG_POWERPC_SIER3, read_SIER3, 0x300 },
	{ "sdar", PERF_REG_POWERPC_SDAR, read_SDAR, 0x5da4000 },
	{ "siar", PERF_REG_POWERPC_SIAR, read_SIAR, 0x51a4000 },
};

KUNIT_ARRAY_PARAM_DESC(sprs, sprs, name);

static void spr_is_read_live(struct kunit *test)
{
	const struct spr_case *spr = test->param_value;
	struct reading reading;

	if (!(PERF_REG_EXTENDED_MASK & BIT_ULL(spr->id)))
		kunit_skip(test, "this PMU has no %s", spr->name);

	reading = spr->read(spr->value);
	KUNIT_EXPECT_EQ(test, reading.sampled, reading.held);
	KUNIT_EXPECT_NE(test, reading.sampled, 0);
}

#endif /* CONFIG_PPC64 */

static struct kunit_case powerpc_regs_cases[] = {
	KUNIT_CASE(accepted_ids_follow_the_pmu),
	KUNIT_CASE(sier_and_mmcra_share_the_fault_slots),
#ifdef CONFIG_PPC64
	KUNIT_CASE_PARAM(spr_is_read_live, sprs_gen_params),
#endif
	{}
};

static struct kunit_suite powerpc_regs_suite = {
	.name = "regs_table_powerpc",
	.test_cases = powerpc_regs_cases,
};

kunit_test_suite(powerpc_regs_suite);
