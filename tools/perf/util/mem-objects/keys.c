// SPDX-License-Identifier: GPL-2.0
/* The sort keys and script fields var_daddr, alloc_site, alloc_stack and daddr_origin. */
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <string.h>

#include "../debug.h"
#include "../evlist.h"
#include "../evsel.h"
#include "../machine.h"
#include "../maps.h"
#include "../mem-access/access.h"
#include "../mem-access/address-space.h"
#include "../mem-timer/event.h"
#include "../mem-timer/spread.h"
#include "../numbers.h"
#include "../precise/evsel-state.h"
#include "../record.h"
#include "../sample.h"
#include "../symbol.h"
#include "../thread.h"
#include "keys.h"
#include "lasting.h"
#include "object.h"
#include "replay.h"
#include "site.h"

void data_keys__request(const struct sample_column *col __maybe_unused, struct record_opts *opts)
{
	opts->sample_address = true;
	opts->sample_data_src = true;
	opts->record_data_mmap = true;
}

int data_keys__check(struct sample_column *col, struct evlist *evlist)
{
	/* Arm's SPE shows only DATA_SRC; its addresses come when its trace is decoded. */
	if (evlist__combined_sample_type(evlist) & (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC) ||
	    evlist__has_timer_addresses(evlist))
		return 0;

	ui__error("%s needs data addresses, which were not recorded.\n"
		  "Record with perf mem record, or with perf record -d.\n", col->key->name);
	return -ENODATA;
}

/* daddr_origin */

static void origin_value(const struct sample_column *col __maybe_unused,
			 const struct sample_ctx *ctx, struct sample_value *v)
{
	const struct mem_access access = mem_access__resolve(ctx->sample);
	bool is_ibs = evsel__precise_source(ctx->sample->evsel) == PRECISE_SOURCE_IBS;

	/* IBS samples every kind of op, and says which touch memory. */
	v->kind = access.origin ?: is_ibs && !access.ops ? MEM_ORIGIN_NO_ACCESS :
		  MEM_ORIGIN_UNKNOWN;
}

static int format_origin(const struct sample_column *col __maybe_unused,
			 const struct sample_value *v, char *bf, size_t size)
{
	static const char * const names[MEM_ORIGIN_MAX] = {
		[MEM_ORIGIN_RECORDED]	= "hardware",
		[MEM_ORIGIN_CERTAIN]	= "certain",
		[MEM_ORIGIN_ESTIMATED]	= "estimated",
		[MEM_ORIGIN_NO_ACCESS]	= "no access",
		[MEM_ORIGIN_UNKNOWN]	= "unknown",
	};

	return scnprintf(bf, size, "%s", names[v->kind] ?: "");
}

const struct sample_key daddr_origin_key = {
	.name		= "daddr_origin",
	.header		= "Address Origin",
	.script		= true,
	.needs_objects	= true,
	.request	= data_keys__request,
	.check		= data_keys__check,
	.value		= origin_value,
	.format		= format_origin,
};

/* var_daddr */

static void find_object(const struct sample_ctx *ctx, struct sample_value *v)
{
	const struct mem_access access = mem_access__resolve(ctx->sample);
	const struct data_object object = data_object__find(ctx->thread, &access);

	v->kind = object.kind;
	v->ptr = object.ptr;
	v->num = object.num;
}

static void object_value(const struct sample_column *col __maybe_unused,
			 const struct sample_ctx *ctx, struct sample_value *v)
{
	find_object(ctx, v);
	if (v->kind == DATA_BLOCK || v->kind == DATA_MMAP)
		v->ptr = ((const struct alloc_site *)v->ptr)->line;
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
		return compare_u64(a->kind, b->kind);

	switch (a->kind) {
	case DATA_SYMBOL:
		return compare_u64(sym_a->start, sym_b->start) ?:
		       strcmp(sym_a->name, sym_b->name) ?: strcmp(file_of(a), file_of(b));
	case DATA_FILE:
		return strcmp(a->ptr, b->ptr);
	case DATA_UNDECODED:
	case DATA_NO_BLOCK:
		return compare_u64(a->num, b->num);
	case DATA_BLOCK:
	case DATA_MMAP:
		return compare_u64(site_a->caller.place->addr, site_b->caller.place->addr) ?:
		       strcmp(site_a->name, site_b->name) ?:
		       strcmp(site_a->caller.container, site_b->caller.container) ?:
		       compare_u64((uintptr_t)site_a, (uintptr_t)site_b);
	default:
		return compare_u64(thread_a->tid, thread_b->tid) ?: compare_u64(a->num, b->num) ?:
		       compare_u64((uintptr_t)thread_a, (uintptr_t)thread_b);
	}
}

static int format_thread(const char *what, const struct data_thread *thread, char *bf, size_t size)
{
	return scnprintf(bf, size, "[%s] %s/%d", what, thread->comm, thread->tid);
}

/* The tables and the static members of templates have names of any length. -v shows them. */
static const char *short_symbol(const struct symbol *sym, char *buf)
{
	if (verbose > 0 || strlen(sym->name) <= SHORT_NAME_MAX + 8)
		return sym->name;
	if (strstr(sym->name, " for "))
		return name__short_type(sym->name, buf);
	return name__short_function(sym->name, buf);
}

static int format_object(const struct sample_column *col __maybe_unused,
			 const struct sample_value *v, char *bf, size_t size)
{
	const struct alloc_site *site = v->ptr;
	const struct symbol *sym = v->ptr;
	char name[SHORT_NAME_MAX];
	int len;

	switch ((enum data_kind)v->kind) {
	case DATA_NO_ADDRESS:
		return scnprintf(bf, size, DATA_ADDR_NONE);
	case DATA_NO_ACCESS:
		return scnprintf(bf, size, "[no memory access]");
	case DATA_UNDECODED:
		return scnprintf(bf, size, "[unknown: %s]", mem_reason__name(v->num));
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
	case DATA_REMAPPED:
		len = format_thread("anon", v->ptr, bf, size);
		return len + scnprintf(bf + len, size - len, " (resized)");
	case DATA_SYMBOL:
		return scnprintf(bf, size, "%s (%s)", short_symbol(sym, name), file_of(v));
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

/* Like scnprintf(), with the name that var_daddr gives an object. */
int data_object__format(const struct data_object *object, char *bf, size_t size)
{
	const struct sample_value v = { .kind = object->kind, .ptr = object->ptr,
					.num = object->num };

	return format_object(NULL, &v, bf, size);
}

static int format_lasting_object(const struct sample_column *col, const struct sample_value *v,
				 char *bf, size_t size)
{
	const struct data_object object = { .kind = v->kind, .ptr = v->ptr, .num = v->num };

	return data_object__lasting_name(&object, bf, size) ?: format_object(col, v, bf, size);
}

const struct sample_key var_daddr_key = {
	.name		= "var_daddr",
	.header		= "Data Variable",
	.script		= true,
	.next_for_timer	= &object_spread_key,
	.needs_objects	= true,
	.request	= data_keys__request,
	.check		= data_keys__check,
	.value		= object_value,
	.cmp		= object_cmp,
	.format		= format_object,
	.format_lasting	= format_lasting_object,
};

/* alloc_site. Its values are those of var_daddr, with fewer kinds. */

static void site_value(const struct sample_column *col __maybe_unused,
		       const struct sample_ctx *ctx, struct sample_value *v)
{
	const struct machine *machine = maps__machine(thread__maps(ctx->thread));
	bool has_allocs = machine && machine->data_objects && machine->data_objects->has_allocs;

	find_object(ctx, v);

	switch (v->kind) {
	case DATA_BLOCK:
	case DATA_MMAP:
		v->kind = DATA_BLOCK;
		break;
	case DATA_NO_ADDRESS:
	case DATA_NO_ACCESS:
	case DATA_UNDECODED:
	case DATA_UNKNOWN:
	case DATA_NO_BLOCK:
		break;
	case DATA_BRK:
	case DATA_ANON:
	case DATA_REMAPPED:
		*v = (struct sample_value) { .kind = has_allocs ? DATA_ANON : DATA_BRK };
		break;
	default:
		*v = (struct sample_value) { .kind = DATA_SYMBOL };
	}
}

static int format_site(const struct sample_column *col, const struct sample_value *v,
		       char *bf, size_t size)
{
	const struct alloc_site *site = v->ptr;

	if (v->kind == DATA_ANON)
		return scnprintf(bf, size, "[anon] (no site)");
	if (v->kind == DATA_BRK)
		return scnprintf(bf, size, "[heap] (allocations not recorded)");
	if (v->kind == DATA_SYMBOL)
		return scnprintf(bf, size, "[not on the heap]");
	if (v->kind != DATA_BLOCK)
		return format_object(col, v, bf, size);
	return scnprintf(bf, size, "%s%s%s", site->name, *site->caller.container ? "  " : "",
			 site->caller.container);
}

static int format_lasting_site(const struct sample_column *col, const struct sample_value *v,
			       char *bf, size_t size)
{
	const struct alloc_site *site = v->ptr;
	int len;

	if (v->kind != DATA_BLOCK)
		return format_site(col, v, bf, size);
	len = alloc_site__lasting_name(site, bf, size);
	return len + scnprintf(bf + len, size - len, "%s%s", *site->caller.container ? "  " : "",
			       site->caller.container);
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
	.next_for_timer	= &site_note_key,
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

const struct sample_key alloc_site_key = {
	.name		= "alloc_site",
	.header		= "Allocation Site",
	.script		= true,
	.next		= &site_blocks,
	.needs_objects	= true,
	.request	= data_keys__request,
	.check		= data_keys__check,
	.value		= site_value,
	.cmp		= object_cmp,
	.format		= format_site,
	.format_lasting	= format_lasting_site,
};

/* alloc_stack */

static int format_stack(const struct sample_column *col, const struct sample_value *v,
			char *bf, size_t size)
{
	const struct alloc_site *site = v->ptr;

	if (v->kind == DATA_BLOCK && site->stack)
		return scnprintf(bf, size, "%s", site->stack);
	return format_site(col, v, bf, size);
}

const struct sample_key alloc_stack_key = {
	.name		= "alloc_stack",
	.header		= "Allocation Stack",
	.script		= true,
	.needs_objects	= true,
	.request	= data_keys__request,
	.check		= data_keys__check,
	.value		= site_value,
	.cmp		= object_cmp,
	.format		= format_stack,
	.format_lasting	= format_lasting_site,
};
