// SPDX-License-Identifier: GPL-2.0
/* The sort keys and script fields var_daddr and alloc_site, and a memory report's set-up. */
#include <errno.h>
#include <inttypes.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "../../ui/ui.h"
#include "../addr_location.h"
#include "../data-addr.h"
#include "../debug.h"
#include "../evlist.h"
#include "../evsel.h"
#include "../machine.h"
#include "../maps.h"
#include "../precise-mem.h"
#include "../record.h"
#include "../sample-key.h"
#include "../sample.h"
#include "../session.h"
#include "../sort.h"
#include "../symbol.h"
#include "../thread.h"
#include "keys.h"
#include "lasting.h"
#include "object.h"
#include "replay.h"
#include "site.h"

static int enable_objects(struct sample_column *col __maybe_unused)
{
	data_objects__enable();
	return 0;
}

static void request_addresses(const struct sample_column *col __maybe_unused,
			      struct record_opts *opts)
{
	opts->sample_address = true;
}

static int check_addresses(struct sample_column *col, struct evlist *evlist)
{
	/* Arm's SPE shows only DATA_SRC; its addresses come when its trace is decoded. */
	if (evlist__combined_sample_type(evlist) & (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC))
		return 0;

	ui__error("%s needs data addresses, which were not recorded.\n"
		  "Record with perf mem record, or with perf record -d.\n", col->key->name);
	return -ENODATA;
}

/* var_daddr */

static void object_value(const struct sample_column *col __maybe_unused,
			 const struct sample_ctx *ctx, struct sample_value *v)
{
	struct data_object object = data_object__find(ctx->thread, ctx->sample);

	v->kind = object.kind;
	v->ptr = object.ptr;
	v->num = object.num;
}

static int compare(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static const char *file_of(const struct sample_value *v)
{
	return (const char *)(uintptr_t)v->num;
}

/* By name, for a steady order of equal rows, and because one file can have several dsos. */
static int object_cmp(const struct sample_value *a, const struct sample_value *b)
{
	const struct data_thread *thread_a = a->ptr, *thread_b = b->ptr;
	const struct alloc_site *site_a = a->ptr, *site_b = b->ptr;
	const struct symbol *sym_a = a->ptr, *sym_b = b->ptr;

	if (a->kind != b->kind || (a->ptr == b->ptr && a->num == b->num))
		return compare(a->kind, b->kind);

	switch (a->kind) {
	case DATA_SYMBOL:
		return compare(sym_a->start, sym_b->start) ?: strcmp(sym_a->name, sym_b->name) ?:
		       strcmp(file_of(a), file_of(b));
	case DATA_FILE:
		return strcmp(a->ptr, b->ptr);
	case DATA_NO_BLOCK:
		return compare(a->num, b->num);
	case DATA_BLOCK:
	case DATA_MMAP:
		return compare(site_a->addr, site_b->addr) ?:
		       compare((uintptr_t)site_a, (uintptr_t)site_b);
	default:
		return compare(thread_a->tid, thread_b->tid) ?: compare(a->num, b->num) ?:
		       compare((uintptr_t)thread_a, (uintptr_t)thread_b);
	}
}

static int format_thread(const char *what, const struct data_thread *thread, char *bf, size_t size)
{
	return scnprintf(bf, size, "[%s] %s/%d", what, thread->comm, thread->tid);
}

static int format_object(const struct sample_column *col __maybe_unused,
			 const struct sample_value *v, char *bf, size_t size)
{
	const struct alloc_site *site = v->ptr;
	const struct symbol *sym = v->ptr;
	int len;

	switch ((enum data_kind)v->kind) {
	case DATA_NO_ADDRESS:
		return scnprintf(bf, size, DATA_ADDR_NONE);
	case DATA_OVERHEAD:
		return scnprintf(bf, size, "[perf record --allocs]");
	case DATA_KERNEL:
		return scnprintf(bf, size, "[kernel]");
	case DATA_NO_BLOCK:
		return scnprintf(bf, size, "[anon] (in no %sblock)", v->num ? "recorded " : "");
	case DATA_BRK:
		return format_thread("heap", v->ptr, bf, size);
	case DATA_ANON:
		len = format_thread("anon", v->ptr, bf, size);
		return len + scnprintf(bf + len, size - len, " 0x%" PRIx64, v->num);
	case DATA_SYMBOL:
		return scnprintf(bf, size, "%s (%s)", sym->name, file_of(v));
	case DATA_FILE:
		/* Such as [vdso] */
		if (*file_of(v) == '[')
			return scnprintf(bf, size, "%s", file_of(v));
		return scnprintf(bf, size, "[file] %s", file_of(v));
	case DATA_STACK:
		return format_thread("stack", v->ptr, bf, size);
	case DATA_TLS:
		return format_thread("tls", v->ptr, bf, size);
	case DATA_BLOCK:
		return scnprintf(bf, size, "[heap] %s", site->name);
	case DATA_MMAP:
		return scnprintf(bf, size, "[mmap] %s", site->name);
	case DATA_UNKNOWN:
	default:
		return scnprintf(bf, size, "[unknown]");
	}
}

static int format_lasting_object(const struct sample_column *col, const struct sample_value *v,
				 char *bf, size_t size)
{
	const struct data_object object = { .kind = v->kind, .ptr = v->ptr, .num = v->num };

	return data_object__lasting_name(&object, bf, size) ?: format_object(col, v, bf, size);
}

static struct sample_key var_daddr = {
	.name		= "var_daddr",
	.header		= "Data Variable",
	.script		= true,
	.parse		= enable_objects,
	.request	= request_addresses,
	.check		= check_addresses,
	.value		= object_value,
	.cmp		= object_cmp,
	.format		= format_object,
	.format_lasting	= format_lasting_object,
};

SAMPLE_KEY(var_daddr);

/* alloc_site. Its values are those of var_daddr, with fewer kinds. */

static void site_value(const struct sample_column *col, const struct sample_ctx *ctx,
		       struct sample_value *v)
{
	const struct machine *machine = maps__machine(thread__maps(ctx->thread));
	bool has_allocs = machine && machine->data_objects && machine->data_objects->has_allocs;

	object_value(col, ctx, v);

	switch (v->kind) {
	case DATA_BLOCK:
	case DATA_MMAP:
		v->kind = DATA_BLOCK;
		break;
	case DATA_NO_ADDRESS:
	case DATA_UNKNOWN:
	case DATA_NO_BLOCK:
		break;
	case DATA_BRK:
	case DATA_ANON:
		*v = (struct sample_value) { .kind = has_allocs ? DATA_ANON : DATA_BRK };
		break;
	default:
		*v = (struct sample_value) { .kind = DATA_SYMBOL };
	}
}

static int format_site(const struct sample_column *col, const struct sample_value *v,
		       char *bf, size_t size)
{
	struct alloc_site *site = (struct alloc_site *)v->ptr;

	if (v->kind == DATA_ANON)
		return scnprintf(bf, size, "[anon] (no site)");
	if (v->kind == DATA_BRK)
		return scnprintf(bf, size, "[heap] (allocations not recorded)");
	if (v->kind == DATA_SYMBOL)
		return scnprintf(bf, size, "[not on the heap]");
	if (v->kind != DATA_BLOCK)
		return format_object(col, v, bf, size);

	if (alloc_site__srcline(site))
		return scnprintf(bf, size, "%s (%s)", site->name, alloc_site__srcline(site));
	return scnprintf(bf, size, "%s", site->name);
}

static int format_lasting_site(const struct sample_column *col, const struct sample_value *v,
			       char *bf, size_t size)
{
	if (v->kind == DATA_BLOCK)
		return alloc_site__lasting_name(v->ptr, bf, size);
	return format_site(col, v, bf, size);
}

static int format_blocks(const struct sample_column *col __maybe_unused,
			 const struct sample_value *v, char *bf, size_t size)
{
	const struct alloc_site *site = v->ptr;

	return site ? scnprintf(bf, size, "%" PRIu64, site->blocks) : scnprintf(bf, size, "-");
}

static int format_peak(const struct sample_column *col __maybe_unused,
		       const struct sample_value *v, char *bf, size_t size)
{
	const struct alloc_site *site = v->ptr;
	const char *unit = "KMGTPE";
	double peak;

	if (!site)
		return scnprintf(bf, size, "-");
	if (site->peak < 1024)
		return scnprintf(bf, size, "%" PRIu64, site->peak);

	for (peak = site->peak / 1024.0; peak >= 1024; peak /= 1024)
		unit++;
	return scnprintf(bf, size, "%.1f%c", peak, *unit);
}

static const struct sample_key site_peak = {
	.header		= "Peak Size",
	.align_right	= true,
	.value		= site_value,
	.cmp		= object_cmp,
	.format		= format_peak,
};

static const struct sample_key site_blocks = {
	.header		= "Blocks",
	.align_right	= true,
	.next		= &site_peak,
	.value		= site_value,
	.cmp		= object_cmp,
	.format		= format_blocks,
};

static struct sample_key alloc_site = {
	.name		= "alloc_site",
	.header		= "Allocation Site",
	.script		= true,
	.next		= &site_blocks,
	.parse		= enable_objects,
	.request	= request_addresses,
	.check		= check_addresses,
	.value		= site_value,
	.cmp		= object_cmp,
	.format		= format_site,
	.format_lasting	= format_lasting_site,
};

SAMPLE_KEY(alloc_site);

/* perf report and perf diff */

enum {
	KEY_SYM		= BIT(0),
	KEY_MEMORY	= BIT(1),	/* any that needs --mem-mode */
	KEY_DATA_SYM	= BIT(2),
	KEY_DATA_DSO	= BIT(3),
	KEY_PHYS	= BIT(4),
	KEY_PAGE_SIZE	= BIT(5),
	KEY_VAR		= BIT(6),
	KEY_SITE	= BIT(7),
	KEY_ADDRESS	= BIT(8),	/* any with a row for each address */
};

/* A shorter abbreviation than @shortest stands for some other key. */
static const struct {
	const char	*name;
	size_t		shortest;
	unsigned int	flags;
} report_keys[] = {
	{ "symbol",		2, KEY_SYM },
	{ "symbol_daddr",	8, KEY_MEMORY | KEY_DATA_SYM | KEY_ADDRESS },
	{ "symbol_iaddr",	8, KEY_MEMORY | KEY_SYM | KEY_ADDRESS },
	{ "dso_daddr",		5, KEY_MEMORY | KEY_DATA_DSO },
	{ "dcacheline",		2, KEY_MEMORY | KEY_DATA_DSO | KEY_ADDRESS },
	{ "phys_daddr",		2, KEY_MEMORY | KEY_PHYS | KEY_ADDRESS },
	{ "data_page_size",	2, KEY_MEMORY | KEY_PAGE_SIZE },
	{ "locked",		4, KEY_MEMORY },
	{ "tlb",		2, KEY_MEMORY },
	{ "mem",		2, KEY_MEMORY },
	{ "snoop",		2, KEY_MEMORY },
	{ "blocked",		2, KEY_MEMORY },
	{ "var_daddr",		3, KEY_MEMORY | KEY_VAR },
	{ "alloc_site",		3, KEY_MEMORY | KEY_SITE },
};

/**
 * struct data_report - the state of one memory report
 * @keys: what it shows, as KEY_* flags
 * @hide: leave out a sample if one of those is unresolved
 * @samples: how many it has seen
 * @with_address: how many of them had a data address
 * @sample_type: what their events recorded
 */
static struct data_report {
	unsigned int	keys;
	bool		hide;
	u64		samples;
	u64		with_address;
	u64		sample_type;
} report;

static unsigned int keys_in(const char *order)
{
	static const char separators[] = "+{}, ";
	unsigned int keys = 0;

	for (size_t len; order && *order; order += len ?: 1) {
		len = strcspn(order, separators);
		for (size_t i = 0; i < ARRAY_SIZE(report_keys); i++) {
			if (len >= report_keys[i].shortest &&
			    !strncasecmp(order, report_keys[i].name, len))
				keys |= report_keys[i].flags;
		}
	}
	return keys;
}

/* perf mem report -U, unlike perf report -U, is about all the columns. */
void data_keys__hide_unresolved(void)
{
	report.hide = true;
}

/* Turns *@mem_mode on if a key needs it. Return: whether it is on. */
bool data_keys__setup_report(bool *mem_mode)
{
	unsigned int keys = keys_in(sort_order) | keys_in(field_order);

	if (keys & KEY_MEMORY)
		*mem_mode = true;
	if (*mem_mode && !is_strict_order(sort_order) && !is_strict_order(field_order))
		keys |= keys_in(default_mem_sort_order);

	/* The objects of a stripped program have names although its functions have none. */
	if (symbol_conf.hide_unresolved && (keys & (KEY_VAR | KEY_SITE))) {
		symbol_conf.hide_unresolved = false;
		report.hide = true;
	}
	report = (struct data_report) { .keys = keys, .hide = report.hide };
	precise_mem__report_on_data(keys & (KEY_DATA_SYM | KEY_DATA_DSO | KEY_PHYS | KEY_VAR |
					    KEY_SITE));
	return *mem_mode;
}

/* Sets *@mem_keys if a key is about data. Return: 0, or -EINVAL after reporting an error. */
int data_keys__setup_diff(bool *mem_keys)
{
	if (keys_in(sort_order) & KEY_ADDRESS) {
		pr_err("Addresses differ from run to run, so perf diff cannot pair rows by them.\n");
		pr_err("Sort by var_daddr or alloc_site for data, and by symbol for code.\n");
		return -EINVAL;
	}
	data_keys__setup_report(mem_keys);
	return 0;
}

static bool address_is_unresolved(const struct perf_sample *sample, struct thread *thread)
{
	struct addr_location al;
	bool unresolved;

	addr_location__init(&al);
	thread__find_data(thread, sample->cpumode, sample->addr, &al);
	unresolved = !al.map || ((report.keys & KEY_DATA_SYM) && !al.sym);
	addr_location__exit(&al);
	return unresolved;
}

static bool object_is_unresolved(const struct perf_sample *sample, struct thread *thread)
{
	enum data_kind kind = data_object__find(thread, sample).kind;

	return kind < (report.keys & KEY_SITE ? DATA_BLOCK : DATA_SYMBOL);
}

/* Call this for each sample, with its instruction in @al. Return: whether to leave it out. */
bool data_keys__hide_sample(struct evsel *evsel, const struct perf_sample *sample,
			    const struct addr_location *al)
{
	report.samples++;
	report.with_address += !!sample->addr;
	report.sample_type |= evsel->core.attr.sample_type;

	if (!report.hide)
		return false;
	return ((report.keys & KEY_SYM) && !al->sym) ||
	       ((report.keys & (KEY_DATA_SYM | KEY_DATA_DSO)) &&
		address_is_unresolved(sample, al->thread)) ||
	       ((report.keys & (KEY_VAR | KEY_SITE)) && object_is_unresolved(sample, al->thread));
}

/* Say what was asked for but not recorded; advice takes the place of *@tip. */
void data_keys__finish_report(const struct perf_session *session, char **tip)
{
	const struct data_objects *objects = session->data_objects;

	if (!(report.keys & KEY_MEMORY) || !report.samples)
		return;

	/* A browser has no header to list them in. */
	if (use_browser > 0 && objects && objects->missed.nr)
		ui__warning("--allocs missed %zu of %" PRIu64 " processes.\n"
			    "perf report --precise-info says which, and why.\n\n",
			    objects->missed.nr, objects->missed.processes);

	if (!report.with_address)
		ui__warning("No sample has a data address: this event does not record one.\n"
			    "Use perf mem record, or perf record -e page-faults -c1 -d.\n\n");
	if ((report.keys & KEY_PHYS) && !(report.sample_type & PERF_SAMPLE_PHYS_ADDR))
		ui__warning("Physical addresses were not recorded. Record with --phys-data.\n\n");
	if ((report.keys & KEY_PAGE_SIZE) && !(report.sample_type & PERF_SAMPLE_DATA_PAGE_SIZE))
		ui__warning("Page sizes were not recorded. Record with --data-page-size.\n\n");

	if (objects && !objects->has_allocs &&
	    (objects->heaps_by_mapping || report.keys & KEY_SITE)) {
		free(*tip);
		*tip = strdup("To see the heap by allocation site, record with --allocs");
	}
}
