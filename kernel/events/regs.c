// SPDX-License-Identifier: GPL-2.0
/*
 * The register sets of a sample: who may see one, and how it is copied out.
 *
 * All but perf_regs_init() runs in NMI, and neither locks nor allocates.
 */
#include <linux/regs_table.h>
#include <linux/slab.h>

#include "regs.h"

/* Registers are gathered on the stack, this many for each copy to the ring. */
#define GATHER_WORDS	24

static void make_plan(struct perf_regs_plan *plan, u64 mask)
{
	for (; mask; mask &= mask - 1) {
		int id = __ffs64(mask);
		int offset = perf_reg_offset(id);

		plan->from[plan->nr++] = offset >= 0 ? offset : ~id;
	}
}

/**
 * perf_regs_init - plan the register sets that a new event asks for
 * @event: the event; kfree() its ->regs_plans with it
 *
 * Return: 0 or -ENOMEM.
 */
int perf_regs_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	struct perf_regs_plans *plans;

	if (!(attr->sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR_TYPE)))
		return 0;

	plans = kzalloc(sizeof(*plans), GFP_KERNEL);
	if (!plans)
		return -ENOMEM;

	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		make_plan(&plans->user, attr->sample_regs_user);
	if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
		make_plan(&plans->intr, attr->sample_regs_intr);
	/* Extended registers lie outside pt_regs, and an interrupt has only that. */
	if (attr->sample_type & PERF_SAMPLE_REGS_PMI)
		make_plan(&plans->pmi, attr->sample_regs_intr & ~(u64)PERF_REG_EXTENDED_MASK);

	event->regs_plans = plans;
	return 0;
}

/**
 * perf_regs_max_size - the most bytes that register sets can take in a sample
 * @event: the event
 * @sets: PERF_SAMPLE_REGS_* bits; those that @event does not ask for take nothing
 *
 * Return: the size, with the ABI words.
 */
unsigned int perf_regs_max_size(struct perf_event *event, u64 sets)
{
	const struct perf_regs_plans *plans = event->regs_plans;
	unsigned int words = 0;

	sets &= event->attr.sample_type;
	if (sets & PERF_SAMPLE_REGS_USER)
		words += 1 + plans->user.nr;
	if (sets & PERF_SAMPLE_REGS_INTR)
		words += 1 + plans->intr.nr;
	if (sets & PERF_SAMPLE_REGS_PMI)
		words += 1 + plans->pmi.nr;

	return words * sizeof(u64);
}

static u64 visible_abi(struct perf_event *event, struct pt_regs *regs)
{
	/*
	 * An interrupt can skid into a mode that the event does not count, and
	 * the kernel's registers are not for a user who had to exclude it.
	 */
	if (!IS_ENABLED(CONFIG_HAVE_PERF_REGS) || !regs ||
	    perf_mode_excluded(event, user_mode(regs)))
		return PERF_SAMPLE_REGS_ABI_NONE;

	return user_mode(regs) ? perf_reg_abi(current) : PERF_SAMPLE_REGS_ABI_KERNEL;
}

/**
 * perf_sample_save_regs - give a sample its REGS_INTR, its REGS_PMI, or both
 * @data: the sample
 * @event: its event
 * @sets: which; only sets that @event asks for and that @data does not have yet
 * @regs: the registers, or NULL for an empty set
 */
void perf_sample_save_regs(struct perf_sample_data *data, struct perf_event *event, u64 sets,
			   struct pt_regs *regs)
{
	struct perf_regs set = { .abi = visible_abi(event, regs) };

	set.regs = set.abi ? regs : NULL;

	if (sets & PERF_SAMPLE_REGS_INTR) {
		data->regs_intr = set;
		data->dyn_size += perf_regs_size(&set, &event->regs_plans->intr);
	}
	if (sets & PERF_SAMPLE_REGS_PMI) {
		data->regs_pmi = set;
		data->dyn_size += perf_regs_size(&set, &event->regs_plans->pmi);
	}
	data->sample_flags |= sets & PERF_SAMPLE_REGS_INTR_TYPE;
}

/**
 * perf_output_regs - write a register set, with its ABI word
 * @handle: a reservation in the ring
 * @set: the set
 * @plan: the event's plan for it
 */
void perf_output_regs(struct perf_output_handle *handle, const struct perf_regs *set,
		      const struct perf_regs_plan *plan)
{
	unsigned int nr = set->abi ? plan->nr : 0;
	u64 words[GATHER_WORDS];
	unsigned int n = 0;

	words[n++] = set->abi;
	for (unsigned int i = 0; i < nr; i++) {
		int from = plan->from[i];

		if (n == GATHER_WORDS) {
			perf_output_copy(handle, words, sizeof(words));
			n = 0;
		}
		if (likely(from >= 0))
			words[n++] = *(u64 *)((void *)set->regs + from);
		else
			words[n++] = perf_reg_value(set->regs, ~from);
	}
	perf_output_copy(handle, words, n * sizeof(u64));
}
