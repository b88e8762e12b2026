// SPDX-License-Identifier: GPL-2.0
/*
 * Tests of the register table that hold on every architecture. Getters are
 * tested beside each table.
 */

#include <kunit/test.h>
#include <linux/ctype.h>
#include <linux/perf_regs.h>
#include <linux/ptrace.h>
#include <linux/regs_table.h>
#include <linux/string.h>

#define for_each_row(row) \
	for (unsigned int __i = 0; \
	     __i < arch_regs_table.nr_rows && ((row) = &arch_regs_table.rows[__i]); __i++)

/* The number that ends "r3", "gpr[3]" or "PERF_REG_POWERPC_R3"; -1 if none does. */
static int trailing_number(const char *text)
{
	int number = -1, scale = 1;
	size_t end;

	if (!text)
		return -1;

	end = strlen(text);
	if (end && text[end - 1] == ']')
		end--;
	for (; end && isdigit(text[end - 1]); end--, scale *= 10)
		number = max(number, 0) + (text[end - 1] - '0') * scale;

	return number;
}

static bool numbers_differ(const char *a, const char *b)
{
	int m = trailing_number(a), n = trailing_number(b);

	return m >= 0 && n >= 0 && m != n;
}

/* Whether @text is @name behind a prefix or none, as "ARM_fp" is for "fp". */
static bool spells(const char *text, const char *prefix, const char *name)
{
	size_t skip;

	if (!text)
		return false;

	skip = str_has_prefix(text, prefix);
	if (skip)
		skip += strcspn(text + skip, "_") + 1;

	return skip <= strlen(text) && !strcasecmp(text + skip, name);
}

static bool same_field(const struct regs_row *a, const struct regs_row *b)
{
	return (a->flags & b->flags & REGS_IN_PT_REGS) &&
	       a->offset < b->offset + b->width && b->offset < a->offset + a->width;
}

static bool same_id(const struct regs_row *a, const struct regs_row *b)
{
	return (a->flags & b->flags & REGS_FOR_PERF) &&
	       a->id < b->id + regs_row_nr_ids(b) && b->id < a->id + regs_row_nr_ids(a);
}

/*
 * What is wrong with one row, or NULL. A slip either collides with another row
 * or, if two rows were swapped, leaves a name that contradicts its field or id.
 */
static const char *row_fault(const struct regs_table *table, unsigned int index)
{
	const struct regs_row *row = &table->rows[index];
	bool renames = false;

	if (numbers_differ(row->name, row->field_text))
		return "field has another number";
	if (numbers_differ(row->name, row->id_text))
		return "id has another number";

	for (unsigned int i = 0; i < table->nr_rows; i++) {
		const struct regs_row *other = &table->rows[i];

		if (other == row)
			continue;
		if (!strcmp(row->name, other->name))
			return "repeats a name";
		if (same_id(row, other))
			return "repeats an id";
		if (same_field(row, other)) {
			if (i < index && !(row->flags & REGS_IS_ALIAS))
				return "repeats a field";
			renames |= i < index;
		} else if (spells(other->field_text, "ARM", row->name)) {
			return "another row has its field";
		} else if (spells(other->id_text, "PERF_REG_", row->name)) {
			return "another row has its id";
		}
	}

	return (row->flags & REGS_IS_ALIAS) && !renames ? "alias of nothing" : NULL;
}

static void table_has_no_fault(struct kunit *test)
{
	KUNIT_ASSERT_GE(test, arch_regs_table.nr_rows, 16);

	for (unsigned int i = 0; i < arch_regs_table.nr_rows; i++) {
		const char *fault = row_fault(&arch_regs_table, i);

		if (fault)
			KUNIT_FAIL(test, "row %s: %s", arch_regs_table.rows[i].name, fault);
	}
}

#define FAKE_ROW(_name, _field, _offset, _label, _id, _flags) {		\
	.name = _name, .field_text = _field, .offset = _offset, .width = 8,	\
	.id_text = "PERF_REG_FAKE_" _label, .id = _id,			\
	.flags = REGS_IN_PT_REGS | (_flags),					\
}

struct slip {
	const char	*fault;		/* of the second row */
	struct regs_row	rows[2];
};

static const struct slip slips[] = {
	{ "repeats a name", { FAKE_ROW("si", "si", 0, "SI", 0, REGS_FOR_PERF),
			      FAKE_ROW("si", "di", 8, "DI", 1, REGS_FOR_PERF) } },
	{ "repeats an id", { FAKE_ROW("si", "si", 0, "SI", 0, REGS_FOR_PERF),
			     FAKE_ROW("di", "di", 8, "SI", 0, REGS_FOR_PERF) } },
	{ "repeats a field", { FAKE_ROW("si", "si", 0, "SI", 0, REGS_FOR_PERF),
			       FAKE_ROW("di", "si", 0, "DI", 1, REGS_FOR_PERF) } },
	{ "another row has its field", { FAKE_ROW("si", "di", 8, "SI", 0, REGS_FOR_PERF),
					 FAKE_ROW("di", "si", 0, "DI", 1, REGS_FOR_PERF) } },
	{ "another row has its id", { FAKE_ROW("si", "si", 0, "DI", 1, REGS_FOR_PERF),
				      FAKE_ROW("di", "di", 8, "SI", 0, REGS_FOR_PERF) } },
	{ "field has another number", { FAKE_ROW("r1", "gpr[1]", 0, "R1", 0, REGS_FOR_PERF),
					FAKE_ROW("r2", "gpr[12]", 8, "R2", 1, REGS_FOR_PERF) } },
	{ "id has another number", { FAKE_ROW("r1", "gpr[1]", 0, "R1", 0, REGS_FOR_PERF),
				     FAKE_ROW("r2", "gpr[2]", 8, "R20", 1, REGS_FOR_PERF) } },
	{ "alias of nothing", { FAKE_ROW("r1", "gpr[1]", 0, "R1", 0, REGS_FOR_PERF),
				FAKE_ROW("lr", "link", 8, "", 0, REGS_IS_ALIAS) } },
};

KUNIT_ARRAY_PARAM_DESC(slips, slips, fault);

static void slip_is_found(struct kunit *test)
{
	const struct slip *slip = test->param_value;
	const struct regs_table table = { slip->rows, ARRAY_SIZE(slip->rows) };

	KUNIT_EXPECT_STREQ(test, row_fault(&table, 1) ?: "none", slip->fault);
}

/* No two fields are equal, and each has its sign bit set. */
static struct pt_regs *planted_regs(struct kunit *test)
{
	u8 *bytes = kunit_kmalloc(test, sizeof(struct pt_regs), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, bytes);
	for (size_t i = 0; i < sizeof(struct pt_regs); i++)
		bytes[i] = 0x80 | (i + i / 0x80);

	return (struct pt_regs *)bytes;
}

static void probes_see_only_their_rows(struct kunit *test)
{
	const struct regs_row *row;

	for_each_row(row) {
		int want = row->flags & REGS_FOR_PROBES ? row->probe_offset : -EINVAL;

		KUNIT_EXPECT_EQ_MSG(test, regs_query_register_offset(row->name), want,
				    "%s", row->name);
	}

	KUNIT_EXPECT_EQ(test, regs_query_register_offset(""), -EINVAL);
	KUNIT_EXPECT_EQ(test, regs_query_register_offset("r"), -EINVAL);
	KUNIT_EXPECT_EQ(test, regs_query_register_offset("r100"), -EINVAL);
}

static void offset_gives_the_first_name(struct kunit *test)
{
	const struct regs_row *row;

	for_each_row(row) {
		if ((row->flags & (REGS_FOR_PROBES | REGS_IS_ALIAS)) == REGS_FOR_PROBES)
			KUNIT_EXPECT_PTR_EQ(test, regs_query_register_name(row->probe_offset),
					    row->name);
	}

	KUNIT_EXPECT_NULL(test, regs_query_register_name(sizeof(struct pt_regs)));
}

/* regs_get_register() is the architecture's own, and knows nothing of the table. */
static void perf_reads_what_probes_read(struct kunit *test)
{
	const unsigned int shared = REGS_FOR_PROBES | REGS_FOR_PERF;
	struct pt_regs *regs = planted_regs(test);
	const struct regs_row *row;
	unsigned int compared = 0;

	for_each_row(row) {
		u64 want;

		if ((row->flags & shared) != shared || row->get)
			continue;

		want = regs_get_register(regs, regs_query_register_offset(row->name));
		if (row->flags & REGS_SIGN_EXTEND)
			want = (long)want;
		KUNIT_EXPECT_EQ_MSG(test, perf_reg_value(regs, row->id), want, "%s", row->name);
		compared++;
	}

	KUNIT_EXPECT_GE(test, compared, 16);
}

static void ip_and_sp_can_be_sampled(struct kunit *test)
{
	struct pt_regs *regs = planted_regs(test);
	unsigned int ips = 0, sps = 0;
	const struct regs_row *row;

	for_each_row(row) {
		unsigned long value;

		if (!(row->flags & REGS_FOR_PERF) || !(row->flags & REGS_IN_PT_REGS))
			continue;

		value = *(unsigned long *)((void *)regs + row->offset);
		ips += value == instruction_pointer(regs);
		sps += value == kernel_stack_pointer(regs);
	}

	KUNIT_EXPECT_EQ(test, ips, 1);
	KUNIT_EXPECT_EQ(test, sps, 1);
}

static void copying_at_the_offset_gives_the_value(struct kunit *test)
{
	struct pt_regs *regs = planted_regs(test);
	unsigned int copied = 0;

	for (int id = 0; id < REGS_NR_PERF_IDS; id++) {
		int offset = perf_reg_offset(id);

		if (offset < 0)
			continue;

		KUNIT_EXPECT_EQ_MSG(test, *(u64 *)((void *)regs + offset),
				    perf_reg_value(regs, id), "id %d", id);
		copied++;
	}

	KUNIT_EXPECT_EQ(test, copied >= 16, IS_ENABLED(CONFIG_64BIT));
	KUNIT_EXPECT_LT(test, perf_reg_offset(-1), 0);
	KUNIT_EXPECT_LT(test, perf_reg_offset(REGS_NR_PERF_IDS), 0);
}

static void perf_accepts_only_its_rows(struct kunit *test)
{
	const struct regs_row *row;
	u64 valid = 0;

	for_each_row(row) {
		for (int id = row->id; id < row->id + regs_row_nr_ids(row); id++) {
			if (!row->available || row->available(id))
				valid |= BIT_ULL(id);
		}
	}

	KUNIT_EXPECT_EQ(test, perf_reg_validate(0), -EINVAL);
	for (int id = 0; id < REGS_NR_PERF_IDS; id++) {
		int want = valid & BIT_ULL(id) ? 0 : -EINVAL;

		KUNIT_EXPECT_EQ_MSG(test, perf_reg_validate(BIT_ULL(id)), want, "id %d", id);
		KUNIT_EXPECT_EQ_MSG(test, perf_reg_validate(valid | BIT_ULL(id)), want,
				    "id %d among the valid ones", id);
	}
}

static struct kunit_case regs_table_cases[] = {
	KUNIT_CASE(table_has_no_fault),
	KUNIT_CASE_PARAM(slip_is_found, slips_gen_params),
	KUNIT_CASE(probes_see_only_their_rows),
	KUNIT_CASE(offset_gives_the_first_name),
	KUNIT_CASE(perf_reads_what_probes_read),
	KUNIT_CASE(ip_and_sp_can_be_sampled),
	KUNIT_CASE(copying_at_the_offset_gives_the_value),
	KUNIT_CASE(perf_accepts_only_its_rows),
	{}
};

static struct kunit_suite regs_table_suite = {
	.name = "regs_table",
	.test_cases = regs_table_cases,
};

kunit_test_suite(regs_table_suite);
