/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One table of registers per architecture, shared by probe events and perf.
 */
#ifndef _LINUX_REGS_TABLE_H
#define _LINUX_REGS_TABLE_H

#include <linux/array_size.h>
#include <linux/bits.h>
#include <linux/build_bug.h>
#include <linux/math.h>
#include <linux/stddef.h>
#include <linux/types.h>

struct pt_regs;

/* perf selects registers with a 64-bit mask. */
#define REGS_NR_PERF_IDS	64

/**
 * enum regs_row_flags - who sees a register, and how it is stored
 * @REGS_FOR_PROBES: probe events may fetch it as %name
 * @REGS_FOR_PERF: perf may sample it by its id
 * @REGS_IN_PT_REGS: it has a field in &struct pt_regs
 * @REGS_IS_ALIAS: a second name for the field of an earlier row
 * @REGS_SIGN_EXTEND: perf widens it to 64 bits with its sign, not with zeros
 */
enum regs_row_flags {
	REGS_FOR_PROBES		= BIT(0),
	REGS_FOR_PERF		= BIT(1),
	REGS_IN_PT_REGS		= BIT(2),
	REGS_IS_ALIAS		= BIT(3),
	REGS_SIGN_EXTEND	= BIT(4),
};

/**
 * struct regs_row - one register
 * @name: what a probe event calls it; only a label if probes do not see it
 * @get: gives perf the value for one id, in place of the field. It may run in
 *	an NMI, so it takes no lock and allocates nothing. Probe events always
 *	read the field.
 * @available: whether this machine has the register, asked when a perf event
 *	is opened. NULL means that every machine has.
 * @field_text: the field as the row spells it, for the KUnit test
 * @id_text: the id as the row spells it, likewise
 * @offset: the field's place in &struct pt_regs, in bytes
 * @probe_offset: what regs_get_register() takes to fetch the field. That is
 *	@offset on every architecture but s390, which takes an index.
 * @width: size in bytes. Beyond 8, a register takes one perf id for each 8.
 * @id: its first perf id, a PERF_REG_* value
 * @flags: from &enum regs_row_flags
 */
struct regs_row {
	const char	*name;
	u64		(*get)(struct pt_regs *regs, int id);
	bool		(*available)(int id);
#ifdef CONFIG_REGS_TABLE_KUNIT_TEST
	const char	*field_text;
	const char	*id_text;
#endif
	u16		offset;
	u16		probe_offset;
	u8		width;
	u8		id;
	u8		flags;
};

/**
 * struct regs_table - every register of an architecture
 * @rows: in any order, except that an alias follows the row that it renames
 * @nr_rows: how many
 */
struct regs_table {
	const struct regs_row	*rows;
	unsigned int		nr_rows;
};

/* How many consecutive perf ids the row takes, starting at its own. */
static inline unsigned int regs_row_nr_ids(const struct regs_row *row)
{
	return row->flags & REGS_FOR_PERF ? DIV_ROUND_UP(row->width, 8) : 0;
}

/*
 * An architecture may define these two before it includes this file: the flags
 * that all its fields have, and its argument to regs_get_register().
 */
#ifndef REGS_ARCH_FIELD_FLAGS
#define REGS_ARCH_FIELD_FLAGS		0
#endif
#ifndef REGS_ARCH_PROBE_OFFSET
#define REGS_ARCH_PROBE_OFFSET(offset)	(offset)
#endif

/* The outermost macro makes the string, since a field's name may be a macro. */
#ifdef CONFIG_REGS_TABLE_KUNIT_TEST
#define __REGS_TEXT(member, text)	.member = text,
#else
#define __REGS_TEXT(...)
#endif

#define __regs_sizeof(field)	sizeof_field(struct pt_regs, field)

/* A member of any other size is an array or a structure, not one register. */
#define __regs_width(field)						\
	(__regs_sizeof(field) +						\
	 BUILD_BUG_ON_ZERO(__regs_sizeof(field) != 2 &&			\
			   __regs_sizeof(field) != 4 &&			\
			   __regs_sizeof(field) != 8))

#define __regs_id(id, width)						\
	((id) + BUILD_BUG_ON_ZERO((id) + DIV_ROUND_UP(width, 8) > REGS_NR_PERF_IDS))

#define __REGS_FIELD_ROW(_name, _field, _text, _flags, ...) {		\
	.name = _name,							\
	.offset = offsetof(struct pt_regs, _field),			\
	.width = __regs_width(_field),					\
	.flags = (_flags) | REGS_IN_PT_REGS | REGS_ARCH_FIELD_FLAGS,	\
	__REGS_TEXT(field_text, _text)					\
	__VA_ARGS__							\
}

#define __REGS_PROBE_ROW(_name, _field, _text, _flags, ...)		\
	__REGS_FIELD_ROW(_name, _field, _text, REGS_FOR_PROBES | (_flags), \
		.probe_offset = REGS_ARCH_PROBE_OFFSET(offsetof(struct pt_regs, _field)), \
		__VA_ARGS__)

/**
 * REGS_SHARED() - a field that both probe events and perf see
 * @_name: its name, a string
 * @_field: the member of &struct pt_regs
 * @_id: its perf id
 * @...: optionally, ".get = ..." and ".available = ..."
 */
#define REGS_SHARED(_name, _field, _id, ...)				\
	__REGS_PROBE_ROW(_name, _field, #_field, REGS_FOR_PERF,		\
			 .id = __regs_id(_id, 8), __REGS_TEXT(id_text, #_id) __VA_ARGS__)

/**
 * REGS_PROBE() - a field that only probe events see
 * @_name: its name, a string
 * @_field: the member of &struct pt_regs
 */
#define REGS_PROBE(_name, _field)	__REGS_PROBE_ROW(_name, _field, #_field, 0)

/**
 * REGS_ALIAS() - another name by which probe events see a field
 * @_name: the other name, a string
 * @_field: a member of &struct pt_regs that an earlier row has
 */
#define REGS_ALIAS(_name, _field)	__REGS_PROBE_ROW(_name, _field, #_field, REGS_IS_ALIAS)

/**
 * REGS_PERF() - a field that only perf sees
 * @_name: its name, a string
 * @_field: the member of &struct pt_regs
 * @_id: its perf id
 * @...: optionally, ".get = ..." and ".available = ..."
 */
#define REGS_PERF(_name, _field, _id, ...)				\
	__REGS_FIELD_ROW(_name, _field, #_field, REGS_FOR_PERF,		\
			 .id = __regs_id(_id, 8), __REGS_TEXT(id_text, #_id) __VA_ARGS__)

/**
 * REGS_GETTER() - a register with no field of its own, so one that only perf sees
 * @_name: its name, a string
 * @_width: its size in bytes
 * @_id: its first perf id
 * @_get: the function that reads it
 * @...: optionally, ".available = ..."
 */
#define REGS_GETTER(_name, _width, _id, _get, ...) {			\
	.name = _name,							\
	.get = _get,							\
	.width = _width,						\
	.id = __regs_id(_id, _width),					\
	.flags = REGS_FOR_PERF,						\
	__REGS_TEXT(id_text, #_id)					\
	__VA_ARGS__							\
}

/**
 * DEFINE_ARCH_REGS_TABLE() - make an array of rows the architecture's table
 * @array: the rows
 */
#define DEFINE_ARCH_REGS_TABLE(array)					\
	const struct regs_table arch_regs_table = { (array), ARRAY_SIZE(array) }

#ifdef CONFIG_GENERIC_REGS_TABLE

extern const struct regs_table arch_regs_table;

const char *arch_regs_probe_name(const char *typed);
int regs_query_register_offset(const char *name);
const char *regs_query_register_name(unsigned int offset);

u64 regs_get_zero(struct pt_regs *regs, int id);
int perf_reg_offset(int id);

#else

static inline int perf_reg_offset(int id)
{
	return -1;
}

#endif /* CONFIG_GENERIC_REGS_TABLE */
#endif /* _LINUX_REGS_TABLE_H */
