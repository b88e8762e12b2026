// SPDX-License-Identifier: GPL-2.0
/*
 * What was really recorded, in words: the end of perf record, and
 * perf report --precise-info.
 */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "evlist.h"
#include "evsel.h"
#include "perf_regs.h"
#include "precise-summary.h"

static const char * const source_names[PRECISE_SOURCE_MAX] = {
	[PRECISE_SOURCE_PEBS]	= "PEBS",
	[PRECISE_SOURCE_IBS]	= "IBS",
};

static void label(const char *name, FILE *fp)
{
	fprintf(fp, "  %-12s", name);
}

/* Why a line has nothing to say. */
static const char *untold(const struct precise_info *info)
{
	return info->known ? "not told by the kernel" : "not recorded";
}

static void print_level(struct evsel *evsel, const struct precise_info *info, FILE *fp)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	const char *source = source_names[evsel__precise_source(evsel)];

	label("precise:", fp);
	if (!info->known && !evsel__is_precise(evsel)) {
		fputs("no\n", fp);
		return;
	}

	if (info->known && info->asked == PRECISE_HIGHEST)
		fputs("asked for the highest, ", fp);
	else if (info->known)
		fprintf(fp, "asked for %u, ", info->asked);

	if (info->replaced)
		fprintf(fp, "got none: in place of %s (%s)", info->asked_name, info->shortfall);
	else if (info->shortfall[0])
		fprintf(fp, "got none (%s)", info->shortfall);
	else if (source && !attr->precise_ip)
		fprintf(fp, "got 0 (%s, which is precise at any level)", source);
	else if (source)
		fprintf(fp, "got %u (%s)", attr->precise_ip, source);
	else
		fprintf(fp, "got %u", attr->precise_ip);

	if (info->exact_only || attr->exact_only)
		fputs(", exact samples only", fp);
	if (info->kernel_denied)
		fputs("; user space only (no permission for the kernel)", fp);
	if (!info->known)
		fputs("; the request is not recorded", fp);
	fputc('\n', fp);
}

static void print_samples(const struct precise_seen *seen, FILE *fp)
{
	label("samples:", fp);
	fprintf(fp, "%" PRIu64 ", %" PRIu64 " exact", seen->samples, seen->exact);
	if (seen->samples)
		fprintf(fp, " (%.2f%%)", precise_share(seen->exact, seen->samples, 0.01));
	fputc('\n', fp);
}

/* Both sources are x86's, whatever machine reads the file. */
static const char *reg_name(int id)
{
	return perf_reg_name(id, "x86");
}

/* Prints "; AX, BX and CX" and then @origin, unless @mask is empty. */
static void print_regs_from(u64 mask, const char *origin, FILE *fp)
{
	const char *names[64];
	int nr = 0;

	for (int id = 0; id < 64; id++) {
		/* A vector register has two ids. */
		if (mask & (1ULL << id) && (!nr || strcmp(names[nr - 1], reg_name(id))))
			names[nr++] = reg_name(id);
	}
	for (int i = 0; i < nr; i++)
		fprintf(fp, "%s%s", !i ? "; " : i == nr - 1 ? " and " : ", ", names[i]);
	if (nr)
		fprintf(fp, " %s", origin);
}

static u64 segment_regs(void)
{
	u64 mask = 0;

	for (int id = 0; id < 64; id++) {
		if (!strcmp(reg_name(id), "CS") || !strcmp(reg_name(id), "SS"))
			mask |= 1ULL << id;
	}
	return mask;
}

static void print_registers(struct evsel *evsel, const struct precise_info *info, FILE *fp)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 type = attr->sample_type;
	/* A stack dump is the interrupt's, and its registers must match it. */
	bool with_stack = type & PERF_SAMPLE_REGS_USER && type & PERF_SAMPLE_STACK_USER;
	u64 wanted = 0;

	if (type & PERF_SAMPLE_REGS_INTR)
		wanted |= attr->sample_regs_intr;
	if (type & PERF_SAMPLE_REGS_USER && !with_stack)
		wanted |= attr->sample_regs_user;

	label("registers:", fp);
	if (!(type & (PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_PMI))) {
		fputs("none\n", fp);
		return;
	}
	if (!info->has_ledger && !info->shortfall[0] && evsel__is_precise(evsel)) {
		fprintf(fp, "sampled; their origin is %s\n", untold(info));
		return;
	}

	if (!(wanted & info->regs)) {
		fputs("from the interrupt", fp);
	} else if (info->source == PRECISE_SOURCE_IBS) {
		fputs("from the interrupt, after the skid", fp);
		print_regs_from(wanted & info->regs, "from IBS", fp);
	} else {
		fputs("from the PEBS record, after the instruction", fp);
		print_regs_from(wanted & ~info->regs & segment_regs(), "derived", fp);
		print_regs_from(wanted & ~info->regs & ~segment_regs(), "from the interrupt", fp);
	}

	if (wanted & info->regs && with_stack)
		fputs("; the user stack's from the interrupt", fp);
	if (wanted & info->regs && type & PERF_SAMPLE_REGS_PMI)
		fputs("; a second set from the interrupt", fp);
	fputc('\n', fp);
}

static void print_batching(struct evsel *evsel, const struct precise_info *info, FILE *fp)
{
	const char *separator = "off: ";

	label("batching:", fp);
	if (info->shortfall[0] || !evsel__is_precise(evsel))
		fputs("off: not a precise event", fp);
	else if (!info->has_ledger)
		fputs(untold(info), fp);
	else if (!info->blockers)
		fputs("on", fp);

	for (unsigned int i = 0; i < precise_nr_blockers; i++) {
		if (info->blockers & (1ULL << i)) {
			fprintf(fp, "%s%s", separator, precise_blockers[i].text);
			separator = ", ";
		}
	}
	fputc('\n', fp);
}

/**
 * struct tally_line - a line of counts by reason, which starts with the first count
 * @name: its label
 * @started: a count has been printed
 * @fp: where to
 */
struct tally_line {
	const char	*name;
	bool		started;
	FILE		*fp;
};

static void tally_line__add(struct tally_line *line, u64 count, const char *what)
{
	if (!count)
		return;
	if (line->started)
		fputs(", ", line->fp);
	else
		label(line->name, line->fp);
	line->started = true;
	fprintf(line->fp, "%" PRIu64 " %s", count, what);
}

/* Samples that the user wanted and did not get. */
static void print_lost(struct evsel *evsel, const struct precise_info *info, const u64 *lost,
		       FILE *fp)
{
	struct tally_line line = { .name = "lost:", .fp = fp };

	/* Without the ledger, the ring's losses are of records of any kind. */
	tally_line__add(&line, lost[PERF_LOST_RING_FULL], "ring buffer full (raise -m)");
	tally_line__add(&line, lost[PERF_LOST_COLLISION],
			lost[PERF_LOST_COLLISION] == 1 ? "collision" : "collisions");
	tally_line__add(&line, lost[PERF_LOST_MALFORMED], "malformed");
	tally_line__add(&line, lost[PERF_LOST_LIMIT], "past the event's limit");
	tally_line__add(&line, lost[PERF_LOST_UNSPECIFIED], "dropped by the PMU driver");
	tally_line__add(&line, lost[PRECISE_LOST_UNREAD], evsel->core.attr.write_backward ?
			"overwritten (--overwrite)" : "after the recording stopped");
	if (!line.started) {
		label(line.name, fp);
		fputs(info->has_ledger ? "none" : "none recorded", fp);
	}
	fputc('\n', fp);
}

/* Samples that the user asked to be rid of. */
static void print_filtered(struct evsel *evsel, const struct precise_info *info, const u64 *lost,
			   FILE *fp)
{
	struct tally_line line = { .name = "filtered:", .fp = fp };
	const struct perf_event_attr *attr = &evsel->core.attr;
	char memory[80];

	if (info->mem_latency)
		scnprintf(memory, sizeof(memory),
			  "not loads of %" PRIu64 " cycles or more (by perf)", info->mem_latency);
	else
		scnprintf(memory, sizeof(memory), "not %s (by perf)",
			  info->mem_ops == PERF_MEM_OP_STORE ? "stores" : "loads");

	tally_line__add(&line, lost[PERF_LOST_INEXACT], "inexact");
	tally_line__add(&line, lost[PRECISE_LOST_PERF_INEXACT], "inexact (by perf)");
	tally_line__add(&line, lost[PERF_LOST_PRIVILEGE],
			attr->exclude_kernel ? "in the kernel" :
			attr->exclude_user ? "in user space" : "in an excluded mode");
	tally_line__add(&line, lost[PERF_LOST_BPF], "by the BPF filter");
	tally_line__add(&line, lost[PRECISE_LOST_PERF_MEMORY], memory);
	if (line.started)
		fputc('\n', fp);
}

static void print_count(struct evsel *evsel, FILE *fp)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (evsel__precise_source(evsel) != PRECISE_SOURCE_IBS ||
	    (!attr->exclude_kernel && !attr->exclude_user))
		return;
	label("count:", fp);
	fprintf(fp, "includes %s cycles: IBS counts in every mode, only samples are filtered\n",
		attr->exclude_kernel ? "kernel" : "user");
}

/*
 * The ledger is the whole truth. Without it the records must do, and they tell
 * of a full ring twice. The totals are the better account: they name the event
 * that lost, and include a loss that no later record came to report.
 */
static bool count_losses(const struct precise_info *info, bool has_totals, u64 *lost)
{
	bool any = false;

	memcpy(lost, info->tally.lost, sizeof(info->tally.lost));
	if (!info->has_ledger) {
		for (int i = 0; i < PERF_LOST_MAX; i++)
			lost[i] += info->seen.lost[i];
		lost[PERF_LOST_RING_FULL] += has_totals ? info->seen.ring_total :
							  info->seen.ring_lost;
	}

	for (int i = 0; i < PRECISE_LOST_MAX; i++)
		any |= lost[i] != 0;
	return any;
}

/**
 * precise_summary__fprintf - print a summary of each event
 * @evlist: the events, their records counted
 * @all: also of events that were never meant to be precise
 * @fp: where to
 */
void precise_summary__fprintf(struct evlist *evlist, bool all, FILE *fp)
{
	static const struct precise_info nothing;
	bool has_totals = false;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel)
		has_totals |= evsel->precise && evsel->precise->seen.ring_total;

	evlist__for_each_entry(evlist, evsel) {
		const struct precise_info *info = evsel->precise ?: &nothing;
		bool sampling = evsel->core.attr.sample_period && !evsel__is_dummy_event(evsel) &&
				!evsel__is_mem_aux(evsel);
		u64 lost[PRECISE_LOST_MAX];
		bool any_lost = count_losses(info, has_totals, lost);

		if (all ? !sampling && !any_lost && !info->seen.samples :
			  !precise_info__wanted(info))
			continue;

		fprintf(fp, "%s\n", evsel__name(evsel));
		print_level(evsel, info, fp);
		print_samples(&info->seen, fp);
		print_registers(evsel, info, fp);
		print_batching(evsel, info, fp);
		print_lost(evsel, info, lost, fp);
		print_filtered(evsel, info, lost, fp);
		print_count(evsel, fp);
	}
}
