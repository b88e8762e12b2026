// SPDX-License-Identifier: GPL-2.0
/*
 * Which cache lines threads fight over, by object and member, and whether they have to.
 *
 * Hardware tells when a load has found its line modified in another CPU's cache. A timer
 * does not, but a line that is slow gets many samples, and so two threads are caught on it
 * at nearly the same time. Either way, the sharing is true if the threads meet on the same
 * bytes, and false if only the line brings them together.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "../addr_location.h"
#include "../mem-access/access.h"
#include "../numbers.h"
#include "../sample.h"
#include "../symbol.h"
#include "../thread.h"
#include "field.h"
#include "keys.h"
#include "object.h"
#include "sharing.h"

#define LINE		64
#define USES_MAX	16
#define LINES_SHOWN	20

/*
 * Most lines are never fought over, and a long recording has millions. So until its first
 * contest a line has only a place in a table of this size, which any other may take.
 */
#define RECENT_BITS	16

/* Two CPUs on one line within this time are taken to be there at once. */
#define AT_ONCE_NS	NSEC_PER_MSEC
/* A line that is handed over once, as from one thread to its successor, is not fought over. */
#define LEAST_CONTESTS	3

static size_t hash_line(long key, void *ctx __maybe_unused)
{
	return ((const struct shared_line *)key)->addr / LINE;
}

static bool lines_equal(long left, long right, void *ctx __maybe_unused)
{
	const struct shared_line *a = (void *)left, *b = (void *)right;

	return a->addr == b->addr && a->pid == b->pid;
}

/* Return: whether the line has been used by something else, where @object now has @addr. */
static bool line__had_other(const struct shared_line *line, const struct data_object *object,
			    u64 addr)
{
	for (const struct line_use *use = line->uses; use < line->uses + line->nr; use++) {
		bool is_there = use->offset == addr % LINE ||
				addr - use->object.base < use->object.size;

		if (is_there &&
		    (use->object.kind != object->kind || use->object.ptr != object->ptr))
			return true;
	}
	return false;
}

/*
 * A freed block's address goes to the next, which may be of another site and be used in
 * another way. So one address can have several lines, each with its names and its verdict.
 */
static struct shared_line *find_line(struct sharing *sharing, const struct shared_line *key,
				     struct thread *thread, const struct mem_access *access)
{
	struct shared_line *found = NULL;
	struct hashmap_entry *entry;

	hashmap__for_each_key_entry((&sharing->lines), entry, (long)key) {
		const struct data_object object = data_object__find(thread, access);
		struct shared_line *line = entry->pvalue;

		if (!line__had_other(line, &object, access->addr) &&
		    (!found || line->last.time > found->last.time))
			found = line;
	}
	return found;
}

/* Once there is no room, a thread takes the place of one that did the same before it. */
static struct line_use *line__use(struct shared_line *line, const struct perf_sample *sample,
				  const struct addr_location *al, const struct mem_access *access)
{
	struct line_use *use, *oldest = NULL;
	u8 offset = access->addr % LINE;

	for (use = line->uses; use < line->uses + line->nr; use++) {
		if (use->offset == offset && use->tid == (pid_t)sample->tid)
			return use;
		if (use->offset == offset && (!oldest || use->latest < oldest->latest))
			oldest = use;
	}
	if (line->nr >= USES_MAX && oldest) {
		oldest->tid = sample->tid;
		oldest->others++;
		return oldest;
	}

	use = reallocarray(line->uses, line->nr + 1, sizeof(*use));
	if (!use)
		return NULL;
	line->uses = use;
	use += line->nr++;
	*use = (struct line_use) {
		.tid = sample->tid, .offset = offset, .size = 1, .function = al->sym,
		.object = data_object__find(al->thread, access),
	};
	use->field = data_field__find(al->thread, sample->ip, access, &use->object);
	return use;
}

/*
 * The line has just gone from one thread to another. If the two meet on bytes that one of them
 * writes, that would cost as much on a line of their own. A thread that only follows another,
 * or sets things up, does so once, and so hardly counts.
 */
static void line__change_hands(struct shared_line *line, const struct line_use *to)
{
	bool meet = false;

	for (const struct line_use *from = line->uses; from < line->uses + line->nr; from++) {
		meet |= from->tid == (pid_t)line->last.tid &&
			from->offset < to->offset + to->size &&
			to->offset < from->offset + from->size &&
			(from->writes || to->writes || !line->written);
	}
	line->changes++;
	line->meetings += meet;
}

/**
 * sharing__add - take a sample in
 * @sharing: of its recording
 * @sample: the sample, whose period is its cost by now
 * @al: its instruction
 * @is_transfer: the hardware says that its line came from another CPU, which had modified it
 *
 * Return: 0, or -ENOMEM.
 */
int sharing__add(struct sharing *sharing, const struct perf_sample *sample,
		 const struct addr_location *al, bool is_transfer)
{
	const struct mem_access access = mem_access__resolve(sample);
	struct shared_line key = { .pid = sample->pid, .addr = round_down(access.addr, LINE) };
	bool writes = access.ops & PERF_MEM_OP_STORE || access.marks & MEM_MARK_WRITES;
	struct shared_line *line;
	struct line_use *use = NULL;
	bool is_kept;

	if (!sharing->recent) {
		sharing->recent = calloc(1 << RECENT_BITS, sizeof(*sharing->recent));
		if (!sharing->recent)
			return -ENOMEM;
		hashmap__init(&sharing->lines, hash_line, lines_equal, NULL);
		sharing->cpu = sample->cpu;
	}
	sharing->has_other_cpus |= sample->cpu != sharing->cpu;
	sharing->cost += sample->period;
	sharing->has_timer |= access.unit == MEM_UNIT_CLOCK;
	if (access.origin != MEM_ORIGIN_RECORDED && access.origin != MEM_ORIGIN_CERTAIN)
		return 0;

	line = find_line(sharing, &key, al->thread, &access);
	is_kept = line;
	if (!is_kept) {
		line = &sharing->recent[hash_64(key.addr / LINE + key.pid, RECENT_BITS)];
		if (!lines_equal((long)line, (long)&key, NULL))
			*line = key;
	}
	if (access.origin == MEM_ORIGIN_CERTAIN)
		is_transfer = line->cost && (line->written || writes) &&
			      line->last.tid != sample->tid && line->last.cpu != sample->cpu &&
			      sample->time - line->last.time <= AT_ONCE_NS;

	if (!is_kept && is_transfer) {
		struct shared_line *recent = line;

		line = memdup(recent, sizeof(*line));
		*recent = key;
		if (!line || hashmap__append(&sharing->lines, line, line)) {
			free(line);
			return -ENOMEM;
		}
	}
	if (is_kept || is_transfer)
		use = line__use(line, sample, al, &access);

	line->written |= writes;
	if (use) {
		use->size = max_t(u32, use->size, access.size);
		use->writes |= writes;
		use->latest = sample->time;
		use->cost += sample->period;
		if (is_kept && line->last.tid != sample->tid)
			line__change_hands(line, use);
	}
	line->last.tid = sample->tid;
	line->last.cpu = sample->cpu;
	line->last.time = sample->time;
	line->contests += is_transfer;
	line->cost += sample->period;
	return 0;
}

const char *shared_line__verdict(const struct shared_line *line)
{
	if (!line->changes)
		return "shared with an unsampled thread";
	return line->meetings * 2 > line->changes ? "true sharing" : "false sharing";
}

static bool is_same_object(const struct data_object *a, const struct data_object *b)
{
	return a->kind == b->kind && a->ptr == b->ptr && a->base == b->base;
}

static int cmp_uses(const void *left, const void *right)
{
	const struct line_use *a = left, *b = right;

	return compare_u64(b->object_cost, a->object_cost) ?:
	       compare_u64(a->offset, b->offset) ?: compare_u64(a->tid, b->tid);
}

/*
 * A reader takes the first object for the one that is fought over. By offset, that could be
 * a neighbour with one stray sample, such as the allocator's header; so the costliest leads.
 */
static void line__sort_uses(struct shared_line *line)
{
	struct line_use *end = line->uses + line->nr;

	for (struct line_use *use = line->uses; use < end; use++) {
		use->object_cost = 0;
		for (const struct line_use *other = line->uses; other < end; other++) {
			if (is_same_object(&use->object, &other->object))
				use->object_cost += other->cost;
		}
	}
	qsort(line->uses, line->nr, sizeof(*line->uses), cmp_uses);
}

static void line__fprintf(const struct shared_line *line, const struct sharing *sharing, FILE *fp)
{
	char text[SAMPLE_VALUE_TEXT_MAX], function[SHORT_NAME_MAX];

	fprintf(fp, "\n%7.2f%%  line 0x%" PRIx64 " of process %d: %s",
		100.0 * line->cost / (sharing->cost ?: 1), line->addr, line->pid,
		shared_line__verdict(line));
	if (!sharing->has_timer)
		fprintf(fp, ", %" PRIu64 " HITM", line->contests);
	fputc('\n', fp);

	for (const struct line_use *use = line->uses; use < line->uses + line->nr; use++) {
		const struct data_field field = data_field__settle(use->field);

		if (use == line->uses || !is_same_object(&use->object, &use[-1].object)) {
			data_object__format(&use->object, text, sizeof(text));
			fprintf(fp, "%10s%s\n", "", text);
		}
		data_field__format(&field, text, sizeof(text));
		fprintf(fp, "%7.2f%%    +0x%02x  %-28s  thread %-7d%s %-6s in %s\n",
			100.0 * use->cost / (sharing->cost ?: 1), use->offset, text, use->tid,
			use->others ? " and others" : "", use->writes ? "writes" : "reads",
			use->function ? name__short_function(use->function->name, function) :
					"[unknown]");
	}
}

static int cmp_lines(const void *left, const void *right)
{
	const struct shared_line *a = *(void * const *)left, *b = *(void * const *)right;

	return compare_u64(b->cost, a->cost) ?: compare_u64(a->addr, b->addr);
}

/* Return: the lines that are fought over, the costliest first, to be freed; or NULL. */
struct shared_line **sharing__fought_over(const struct sharing *sharing, size_t *nr)
{
	struct shared_line **found = calloc(hashmap__size(&sharing->lines) + 1, sizeof(*found));
	struct hashmap_entry *entry;
	size_t bucket;

	*nr = 0;
	if (!found)
		return NULL;
	hashmap__for_each_entry((&sharing->lines), entry, bucket) {
		struct shared_line *line = entry->pvalue;

		if (line->contests >= LEAST_CONTESTS && line->nr) {
			line__sort_uses(line);
			found[(*nr)++] = line;
		}
	}
	qsort(found, *nr, sizeof(*found), cmp_lines);
	return found;
}

/* Prints those lines. Return: 0, or -ENOMEM. */
int sharing__fprintf(const struct sharing *sharing, FILE *fp)
{
	size_t nr;
	struct shared_line **found = sharing__fought_over(sharing, &nr);
	u64 rest = 0;

	if (!found)
		return -ENOMEM;
	if (!nr)
		fputs("# No cache line is fought over.\n", fp);
	else
		fprintf(fp, "# Cache lines that threads fight over, with their share of %s:\n",
			sharing->has_timer ? "the time, by the timer" : "the samples' cost");
	/* On a busy machine, a program that would fight on an idle one may get no chance to. */
	if (!nr && sharing->cost && !sharing->has_other_cpus && sharing->cpu != (u32)-1)
		fputs("# But all samples are from one CPU, so no threads ran at once.\n", fp);
	for (size_t i = 0; i < nr; i++) {
		if (i < LINES_SHOWN)
			line__fprintf(found[i], sharing, fp);
		else
			rest += found[i]->cost;
	}
	if (nr > LINES_SHOWN)
		fprintf(fp, "\n%7.2f%%  %zu more lines\n", 100.0 * rest / (sharing->cost ?: 1),
			nr - LINES_SHOWN);
	free(found);
	return 0;
}

void sharing__exit(struct sharing *sharing)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&sharing->lines), entry, bucket) {
		struct shared_line *line = entry->pvalue;

		free(line->uses);
		free(line);
	}
	hashmap__clear(&sharing->lines);
	free(sharing->recent);
	*sharing = (struct sharing) {};
}
