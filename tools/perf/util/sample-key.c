// SPDX-License-Identifier: GPL-2.0
/*
 * Sort keys and script fields that are defined in files of their own.
 *
 * A key of sort.c needs a member in struct hist_entry, a column number, a row
 * in a table and, for perf script, the same again. It can be used only once,
 * so it cannot take an argument. A sample key says how to get a value from a
 * sample and how to print it, and this file does the rest.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <subcmd/parse-options.h>

#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "hist.h"
#include "sample-key.h"
#include "session.h"
#include "sort.h"
#include "strlist.h"
#include "symbol_conf.h"

#define FIRST_SCRIPT_BIT	(64 - SAMPLE_KEYS_MAX)
#define MAX_VALUE_LEN		1024

static LIST_HEAD(keys);

/* The columns in use. A hist entry has one value for each, in this order. */
static struct sample_column columns[SAMPLE_KEYS_MAX];
static int nr_columns;

static bool checked;
static int check_error;

void sample_key__register(struct sample_key *key)
{
	list_add_tail(&key->node, &keys);
}

static bool takes_arg(const struct sample_key *key)
{
	return key->name && strchr(key->name, ':');
}

static bool goes_by_text(const struct sample_key *key)
{
	return key->format_lasting && sort__mode == SORT_MODE__DIFF;
}

static void column__exit(struct sample_column *col)
{
	free(col->arg);
	free(col->priv);
	strlist__delete(col->texts);
	memset(col, 0, sizeof(*col));
}

/* Return: the number of the column, or a negative error. */
static int column__findnew(const struct sample_key *key, const char *arg)
{
	struct sample_column *col;

	for (int i = 0; i < nr_columns; i++) {
		if (columns[i].key == key && !strcasecmp(columns[i].arg, arg))
			return i;
	}

	if (nr_columns == SAMPLE_KEYS_MAX) {
		ui__error("Too many keys: at most %d like '%s' can be used at once.\n",
			  SAMPLE_KEYS_MAX, key->name ?: key->header);
		return -E2BIG;
	}

	col = &columns[nr_columns];
	col->key = key;
	col->arg = strdup(arg);
	if (!col->arg)
		return -ENOMEM;
	scnprintf(col->header, sizeof(col->header), "%s", key->header ?: "");

	if (goes_by_text(key)) {
		col->texts = strlist__new(NULL, NULL);
		if (!col->texts) {
			column__exit(col);
			return -ENOMEM;
		}
	}

	if (key->parse && key->parse(col)) {
		column__exit(col);
		/* Not EINVAL, to which sort.c would add a vaguer message. */
		return -EDOM;
	}
	return nr_columns++;
}

void sample_keys__reset(void)
{
	while (nr_columns)
		column__exit(&columns[--nr_columns]);
	checked = false;
	check_error = 0;
}

void sample_keys__request(struct record_opts *opts)
{
	for (int i = 0; i < nr_columns; i++) {
		if (columns[i].key->request)
			columns[i].key->request(&columns[i], opts);
	}
}

/**
 * sample_keys__check - see, once, whether the events have what the keys need
 * @evlist: the events; empty at the start of a pipe, and then it is too early
 *
 * Return: 0, or an error that has been reported to the user.
 */
int sample_keys__check(struct evlist *evlist)
{
	if (checked || !nr_columns || !evlist || evlist__empty(evlist))
		return check_error;

	checked = true;
	for (int i = 0; i < nr_columns && !check_error; i++) {
		if (columns[i].key->check)
			check_error = columns[i].key->check(&columns[i], evlist);
	}
	/* In a pipe, the samples are already coming. */
	if (check_error)
		session_done = 1;
	return check_error;
}

int sample_keys__error(void)
{
	return check_error;
}

/* The text outlives the session, and is the same for the same thing in another. */
static void replace_by_text(struct sample_column *col, struct sample_value *v)
{
	char text[MAX_VALUE_LEN];
	struct str_node *node;

	col->key->format_lasting(col, v, text, sizeof(text));
	node = strlist__find(col->texts, text);
	if (!node && !strlist__add(col->texts, text))
		node = strlist__find(col->texts, text);
	*v = (struct sample_value) { .ptr = node ? node->s : "[out of memory]" };
}

static int text_cmp(const struct sample_value *a, const struct sample_value *b)
{
	return strcmp(a->ptr, b->ptr);
}

/**
 * sample_keys__values - work out every column's value for a new hist entry
 * @he: the entry, with its thread, hists and mem_info
 * @sample: the sample that it stands for
 * @values: room for SAMPLE_KEYS_MAX values
 *
 * Return: @values, or NULL if no sample key is in use.
 */
struct sample_value *sample_keys__values(struct hist_entry *he, struct perf_sample *sample,
					 struct sample_value *values)
{
	struct sample_ctx ctx;

	/* Hists with a list of their own, as in perf c2c, belong to no evsel. */
	if (!nr_columns || he->hists->hpp_list != &perf_hpp_list)
		return NULL;

	ctx = (struct sample_ctx) {
		.sample	= sample,
		.evsel	= hists_to_evsel(he->hists),
		.thread	= he->thread,
		.mi	= he->mem_info,
	};
	if (sample_keys__check(ctx.evsel->evlist))
		return NULL;

	memset(values, 0, nr_columns * sizeof(*values));
	for (int i = 0; i < nr_columns; i++) {
		if (columns[i].key->value)
			columns[i].key->value(&columns[i], &ctx, &values[i]);
		if (columns[i].texts)
			replace_by_text(&columns[i], &values[i]);
		/*
		 * A row is shown or hidden as a whole, so under "-S f -s KEY" the
		 * samples of other functions must not join those of f. A hierarchy
		 * filters level by level instead.
		 */
		values[i].filtered = he->filtered && !symbol_conf.report_hierarchy;
	}
	return values;
}

struct sample_value *sample_keys__dup_values(const struct sample_value *values)
{
	return memdup(values, nr_columns * sizeof(*values));
}

/* Report columns. fmt->idx is the column's number, which survives a copy. */

static int fmt__format(struct perf_hpp_fmt *fmt, struct hist_entry *he, char *bf, size_t size)
{
	struct sample_column *col = &columns[fmt->idx];

	bf[0] = '\0';
	if (he->key_values && col->texts)
		return scnprintf(bf, size, "%s", (const char *)he->key_values[fmt->idx].ptr);
	return he->key_values ? col->key->format(col, &he->key_values[fmt->idx], bf, size) : 0;
}

static int fmt__width(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp __maybe_unused,
		      struct hists *hists __maybe_unused)
{
	struct sample_column *col = &columns[fmt->idx];

	return fmt->user_len ?: max_t(int, col->width, strlen(col->header));
}

static int fmt__pad(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, const char *text)
{
	int width = fmt__width(fmt, hpp, NULL);

	return scnprintf(hpp->buf, hpp->size, "%*.*s",
			 columns[fmt->idx].key->align_right ? width : -width, width, text);
}

static int fmt__header(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp,
		       struct hists *hists __maybe_unused, int line __maybe_unused,
		       int *span __maybe_unused)
{
	return fmt__pad(fmt, hpp, fmt->name);
}

static void fmt__widen(struct perf_hpp_fmt *fmt, struct hist_entry *he)
{
	struct sample_column *col = &columns[fmt->idx];
	char text[MAX_VALUE_LEN];

	if (!he->filtered)
		col->width = max(col->width, fmt__format(fmt, he, text, sizeof(text)));
}

static int fmt__entry(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	char text[MAX_VALUE_LEN];

	fmt__format(fmt, he, text, sizeof(text));
	/* With -t, the separator must not turn up inside a field. */
	if (symbol_conf.field_sep)
		strreplace(text, *symbol_conf.field_sep, '.');
	return fmt__pad(fmt, hpp, text);
}

int sample_value__cmp(const struct sample_value *a, const struct sample_value *b)
{
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a->num != b->num)
		return a->num < b->num ? -1 : 1;
	return (a->num2 > b->num2) - (a->num2 < b->num2);
}

int sample_value__cmp_signed(const struct sample_value *a, const struct sample_value *b)
{
	if (a->kind == b->kind && a->num != b->num)
		return (s64)a->num < (s64)b->num ? -1 : 1;
	return sample_value__cmp(a, b);
}

/* hist.c puts the greater entry first, so swap the two for a rising order. */
static int64_t fmt__cmp(struct perf_hpp_fmt *fmt, struct hist_entry *a, struct hist_entry *b)
{
	const struct sample_column *col = &columns[fmt->idx];
	typeof(col->key->cmp) cmp = col->texts ? text_cmp : col->key->cmp;
	const struct sample_value *left, *right;

	if (!a->key_values || !b->key_values)
		return !a->key_values - !b->key_values;

	left = &a->key_values[fmt->idx];
	right = &b->key_values[fmt->idx];
	return (cmp ?: sample_value__cmp)(right, left) ?: right->filtered - left->filtered;
}

bool perf_hpp__is_sample_key(const struct perf_hpp_fmt *fmt)
{
	return fmt->cmp == fmt__cmp;
}

static bool fmt__equal(struct perf_hpp_fmt *a, struct perf_hpp_fmt *b)
{
	return perf_hpp__is_sample_key(a) && perf_hpp__is_sample_key(b) && a->idx == b->idx;
}

static void fmt__free(struct perf_hpp_fmt *fmt)
{
	free(fmt);
}

static struct perf_hpp_fmt *fmt__new(int column, int level)
{
	struct perf_hpp_fmt *fmt = malloc(sizeof(*fmt));

	if (!fmt)
		return NULL;

	*fmt = (struct perf_hpp_fmt) {
		.name		= columns[column].header,
		.header		= fmt__header,
		.width		= fmt__width,
		.init		= fmt__widen,
		.entry		= fmt__entry,
		.cmp		= fmt__cmp,
		.collapse	= fmt__cmp,
		.sort		= fmt__cmp,
		.equal		= fmt__equal,
		.free		= fmt__free,
		.list		= LIST_HEAD_INIT(fmt->list),
		.sort_list	= LIST_HEAD_INIT(fmt->sort_list),
		.idx		= column,
		.level		= level,
	};
	return fmt;
}

static bool list__has_column(struct perf_hpp_list *list, int column, bool output)
{
	struct perf_hpp_fmt *fmt;

	if (output) {
		perf_hpp_list__for_each_format(list, fmt) {
			if (perf_hpp__is_sample_key(fmt) && fmt->idx == column)
				return true;
		}
	} else {
		perf_hpp_list__for_each_sort_list(list, fmt) {
			if (perf_hpp__is_sample_key(fmt) && fmt->idx == column)
				return true;
		}
	}
	return false;
}

static const struct sample_key *find_sort_key(const char *tok, bool by_prefix)
{
	size_t len = strcspn(tok, ":");
	struct sample_key *key;

	list_for_each_entry(key, &keys, node) {
		if (!key->header || !len || strncasecmp(tok, key->name, len))
			continue;
		if (tok[len] && !takes_arg(key))
			continue;
		if (by_prefix || len == strcspn(key->name, ":"))
			return key;
	}
	return NULL;
}

static int list__add_key(struct perf_hpp_list *list, const char *tok, bool by_prefix,
			 bool output, int level)
{
	const struct sample_key *key = find_sort_key(tok, by_prefix);
	const char *colon = strchr(tok, ':');

	if (!key || list != &perf_hpp_list)
		return -ESRCH;

	for (; key; key = goes_by_text(key) ? NULL : key->next) {
		int column = column__findnew(key, colon ? colon + 1 : "");
		struct perf_hpp_fmt *fmt;

		if (column < 0)
			return column;
		if (list__has_column(list, column, output))
			continue;

		fmt = fmt__new(column, level);
		if (!fmt)
			return -ENOMEM;
		if (output)
			perf_hpp_list__column_register(list, fmt);
		else
			perf_hpp_list__register_sort_field(list, fmt);
	}
	return 0;
}

/* Return: 0, -ESRCH if @tok is no sample key, or another error. */
int sample_keys__add_sort(struct perf_hpp_list *list, const char *tok,
			  struct evlist *evlist, int level)
{
	bool by_prefix = true;
	struct evsel *evsel;

	/* An abbreviation must not hide a tracepoint's field of that name. */
	if (evlist) {
		evlist__for_each_entry(evlist, evsel)
			by_prefix &= evsel->core.attr.type != PERF_TYPE_TRACEPOINT;
	}
	return list__add_key(list, tok, by_prefix, false, level);
}

int sample_keys__add_output(struct perf_hpp_list *list, const char *tok)
{
	return list__add_key(list, tok, true, true, 0);
}

/* Return: the name of sort key number @n, or NULL past the last. */
const char *sample_keys__sort_name(unsigned int n)
{
	struct sample_key *key;

	list_for_each_entry(key, &keys, node) {
		if (key->header && !n--)
			return key->name;
	}
	return NULL;
}

/* perf script */

/**
 * sample_keys__script_field - look a field up
 * @name: its whole name
 * @use: it is being added, not removed
 *
 * Return: its bit, or 0 if there is no such field.
 */
u64 sample_keys__script_field(const char *name, bool use)
{
	int bit = FIRST_SCRIPT_BIT;
	struct sample_key *key;

	list_for_each_entry(key, &keys, node) {
		if (!key->script)
			continue;
		if (!strcmp(name, key->name))
			return use && column__findnew(key, "") < 0 ? 0 : BIT_ULL(bit);
		bit++;
	}
	return 0;
}

void sample_keys__fprintf(u64 fields, const struct sample_ctx *ctx, FILE *fp)
{
	if (!(fields >> FIRST_SCRIPT_BIT))
		return;

	for (int i = 0; i < nr_columns; i++) {
		const struct sample_key *key = columns[i].key;
		struct sample_value value = {};
		char text[MAX_VALUE_LEN];

		if (!key->script || !(fields & sample_keys__script_field(key->name, false)))
			continue;

		if (key->fprintf) {
			key->fprintf(ctx, fp);
			continue;
		}
		key->value(&columns[i], ctx, &value);
		key->format(&columns[i], &value, text, sizeof(text));
		fprintf(fp, " %s", text);
	}
}

/* Adds the fields' names to the list that ends the help text of -F. */
void sample_keys__script_help(struct option *options)
{
	static char help[2048];
	struct sample_key *key;
	int len;

	while (options->short_name != 'F')
		options++;

	len = scnprintf(help, sizeof(help), "%s", options->help);
	list_for_each_entry(key, &keys, node) {
		if (key->script)
			len += scnprintf(help + len, sizeof(help) - len, ",%s", key->name);
	}
	options->help = help;
}
