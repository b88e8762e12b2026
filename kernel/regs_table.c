// SPDX-License-Identifier: GPL-2.0
/*
 * Queries on the architecture's register table: by name for probe events, and
 * by id for perf. Each user is shown only the rows that are flagged for it.
 */

#include <linux/bitops.h>
#include <linux/bug.h>
#include <linux/cache.h>
#include <linux/errno.h>
#include <linux/init.h>
#include <linux/perf_regs.h>
#include <linux/ptrace.h>
#include <linux/regs_table.h>
#include <linux/string.h>

/**
 * arch_regs_probe_name() - for an architecture with more spellings than it can list
 * @typed: what follows the '%' in the probe's argument
 *
 * Return: the name to look for in the table.
 */
const char * __weak arch_regs_probe_name(const char *typed)
{
	return typed;
}

/**
 * regs_query_register_offset() - look up a register for a probe event
 * @name: what follows the '%' in the probe's argument
 *
 * Return: the value to pass to regs_get_register(), or -EINVAL if probe events
 * have no register of that name.
 */
int regs_query_register_offset(const char *name)
{
	name = arch_regs_probe_name(name);
	for (unsigned int i = 0; i < arch_regs_table.nr_rows; i++) {
		const struct regs_row *row = &arch_regs_table.rows[i];

		if ((row->flags & REGS_FOR_PROBES) && !strcmp(row->name, name))
			return row->probe_offset;
	}

	return -EINVAL;
}

/**
 * regs_query_register_name() - the reverse of regs_query_register_offset()
 * @offset: a value that regs_get_register() takes
 *
 * Return: the register's first name, never an alias, or NULL if probe events
 * have no register there.
 */
const char *regs_query_register_name(unsigned int offset)
{
	for (unsigned int i = 0; i < arch_regs_table.nr_rows; i++) {
		const struct regs_row *row = &arch_regs_table.rows[i];

		if ((row->flags & REGS_FOR_PROBES) && row->probe_offset == offset)
			return row->name;
	}

	return NULL;
}

/**
 * regs_get_zero() - the getter for an id that perf accepts but has no value for
 * @regs: unused
 * @id: unused
 *
 * Return: 0
 */
u64 regs_get_zero(struct pt_regs *regs, int id)
{
	return 0;
}

#ifdef CONFIG_PERF_EVENTS

/* Samples are taken too often to search the table for each register. */
static const struct regs_row *rows_by_id[REGS_NR_PERF_IDS] __ro_after_init;

static int __init regs_table_index(void)
{
	for (unsigned int i = 0; i < arch_regs_table.nr_rows; i++) {
		const struct regs_row *row = &arch_regs_table.rows[i];

		for (int id = row->id; id < row->id + regs_row_nr_ids(row); id++) {
			if (!WARN(rows_by_id[id], "register %s repeats perf id %d\n",
				  row->name, id))
				rows_by_id[id] = row;
		}
	}

	return 0;
}
early_initcall(regs_table_index);

static const struct regs_row *perf_reg_row(int id)
{
	return (unsigned int)id < REGS_NR_PERF_IDS ? rows_by_id[id] : NULL;
}

/**
 * perf_reg_validate() - check the registers that a perf event asks for
 * @mask: one bit for each id
 *
 * Return: 0 if the mask is not empty and this machine has all of it, else
 * -EINVAL.
 */
int perf_reg_validate(u64 mask)
{
	if (!mask)
		return -EINVAL;

	for (; mask; mask &= mask - 1) {
		int id = __ffs64(mask);
		const struct regs_row *row = perf_reg_row(id);

		if (!row || (row->available && !row->available(id)))
			return -EINVAL;
	}

	return 0;
}

/**
 * perf_reg_value() - read one register for a sample
 * @regs: the sampled state
 * @idx: an id that perf_reg_validate() has accepted
 *
 * Context: any, NMI included: it takes no lock and allocates nothing.
 * Return: the value, widened to 64 bits.
 */
u64 perf_reg_value(struct pt_regs *regs, int idx)
{
	const struct regs_row *row = perf_reg_row(idx);
	const void *field;
	u64 value;

	if (WARN_ON_ONCE(!row))
		return 0;
	if (row->get)
		return row->get(regs, idx);

	field = (void *)regs + row->offset;
	if (row->width == sizeof(u64))
		return *(const u64 *)field;

	value = row->width == sizeof(u32) ? *(const u32 *)field : *(const u16 *)field;
	if (row->flags & REGS_SIGN_EXTEND)
		return sign_extend64(value, row->width * BITS_PER_BYTE - 1);

	return value;
}

/**
 * perf_reg_offset() - find a register that can be sampled by copying it
 * @id: a perf id
 *
 * Return: its byte offset in &struct pt_regs if, for every task, its value is
 * just that 64-bit field. Otherwise negative: call perf_reg_value().
 */
int perf_reg_offset(int id)
{
	const struct regs_row *row = perf_reg_row(id);

	if (!row || row->get || row->width != sizeof(u64))
		return -1;

	return row->offset;
}

#endif /* CONFIG_PERF_EVENTS */
