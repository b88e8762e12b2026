// SPDX-License-Identifier: GPL-2.0
/*
 * What a sample costs: the figure that report, annotate, diff and top add up.
 *
 * A sample stands for all the events of its period. If those are loads, and
 * the sampled one took 200 cycles, the best guess is that each of them did, so
 * the sample stands for 200 cycles times its period. Neither factor can be left
 * out. Without the latency a hit counts as much as a miss. Without the period,
 * which frequency mode changes as the program runs, a loop that loads rarely
 * counts as much as one that does nothing else.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "../annotate.h"
#include "../evlist.h"
#include "../evsel.h"
#include "../precise-info.h"
#include "../sample.h"
#include "../sort.h"
#include "cost.h"

/* In the config of the PMU ibs_op: count ops, not cycles. */
#define IBS_COUNTS_OPS		BIT_ULL(19)
/* The core's event for retired ops, which the kernel hands to IBS if it is to be precise. */
#define AMD_RETIRED_OPS		0xc1

/* IBS's raw data is a word of capabilities and then registers. This one ends IbsOpData3. */
#define IBS_RAW_TLB_LATENCY	(sizeof(u32) + 5 * sizeof(u64) - sizeof(u16))

/*
 * IBS times only the loads that miss the first-level cache. A hit takes 4 or 5
 * cycles on every Zen, and 7 or 8 into a vector register.
 */
#define IBS_HIT_LATENCY		5

/* In percent of the total. A share moves by half as many points at most. */
#define NOTABLE_CHANCE		5

#define PEBS_THRESHOLD_MASK	GENMASK_ULL(15, 0)

/**
 * enum mem_cost_rule - how an event's samples get their cost
 * @MEM_COST_UNDECIDED: nobody has asked yet
 * @MEM_COST_PERIOD: the event has no latencies, or is not about memory
 * @MEM_COST_ACCESSES: it counts accesses, which may come with a latency
 * @MEM_COST_IBS_OPS: it counts ops, of which some are accesses
 * @MEM_COST_IBS_CYCLES: it counts cycles, and tags an op when they are up
 */
enum mem_cost_rule {
	MEM_COST_UNDECIDED,
	MEM_COST_PERIOD,
	MEM_COST_ACCESSES,
	MEM_COST_IBS_OPS,
	MEM_COST_IBS_CYCLES,
};

static bool ibs_counts_ops(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_RAW)
		return attr->config == AMD_RETIRED_OPS;
	return attr->config & IBS_COUNTS_OPS;
}

/**
 * evsel__is_named_for_memory - is it one of Intel's events that time loads or stores?
 * @evsel: the event
 *
 * Return: true if its name says so; the codes differ from one processor to the next.
 */
bool evsel__is_named_for_memory(struct evsel *evsel)
{
	static const char * const names[] = { "mem-loads", "mem-stores", "ldlat", "load_latency" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcasestr(evsel__name(evsel), names[i]))
			return true;
	}
	return false;
}

static bool has_latencies(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	/* A member of a group that only its leader samples gets the leader's access. */
	if (attr->sample_type & PERF_SAMPLE_READ && !attr->sample_period)
		return false;
	return attr->sample_type & PERF_SAMPLE_WEIGHT_TYPE &&
	       (attr->sample_type & PERF_SAMPLE_DATA_SRC || evsel__is_named_for_memory(evsel));
}

static enum mem_cost_rule choose_rule(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (!has_latencies(evsel))
		return MEM_COST_PERIOD;
	if (evsel__precise_source(evsel) == PRECISE_SOURCE_IBS)
		return ibs_counts_ops(attr) ? MEM_COST_IBS_OPS : MEM_COST_IBS_CYCLES;

	/*
	 * Arm's SPE gives every event that it synthesizes this type and a
	 * latency, whatever it counts. Only the view tells if memory is meant.
	 */
	if (attr->type == PERF_TYPE_HARDWARE && sort__mode != SORT_MODE__MEMORY)
		return MEM_COST_PERIOD;
	return MEM_COST_ACCESSES;
}

/* The weight leaves out the wait for the TLB, which on PEBS is part of it. */
static u64 ibs_load_latency(const struct perf_sample *sample)
{
	u64 latency = max_t(u64, sample->weight, IBS_HIT_LATENCY);

	if (sample->raw_size >= IBS_RAW_TLB_LATENCY + sizeof(u16))
		latency += get_unaligned_le16(sample->raw_data + IBS_RAW_TLB_LATENCY);
	return latency;
}

static u64 apply_rule(struct evsel *evsel, struct precise_info *info,
		      const struct perf_sample *sample)
{
	const union perf_mem_data_src source = { .val = sample->data_src };

	switch (info->cost_rule) {
	case MEM_COST_ACCESSES:
		/* Stores have no latency before Sapphire Rapids, nor has PEBS in a guest. */
		if (!sample->weight || (evsel->core.attr.sample_type & PERF_SAMPLE_DATA_SRC &&
					!(source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE))))
			return sample->period;
		info->costs_latency = true;
		return sample->period * sample->weight;

	case MEM_COST_IBS_OPS:
		info->costs_latency = true;
		if (source.mem_op & PERF_MEM_OP_LOAD)
			return sample->period * ibs_load_latency(sample);
		/* Nothing waits for a store. At one cycle each, stores alone rank by number. */
		return source.mem_op & PERF_MEM_OP_STORE ? sample->period : 0;

	case MEM_COST_IBS_CYCLES:
		/* Slow code is sampled more often already; its latency would count twice. */
	default:
		return sample->period;
	}
}

/**
 * mem_cost__of - what a sample stands for
 * @evsel: its event
 * @sample: the sample
 *
 * A view stores this in @sample->period, once, and then treats the sample like
 * any other. @sample->weight stays the one access's latency.
 *
 * Return: cycles of latency for a memory access that has one. For a sample of
 * any other event, its period.
 */
u64 mem_cost__of(struct evsel *evsel, const struct perf_sample *sample)
{
	struct precise_info *info = NULL;
	u64 cost;

	if (evsel->core.attr.sample_type & PERF_SAMPLE_WEIGHT_TYPE)
		info = evsel__precise_info(evsel);
	if (!info)
		return sample->period;

	/* Not before the first sample: in a pipe, the machine's description follows the events. */
	if (info->cost_rule == MEM_COST_UNDECIDED)
		info->cost_rule = choose_rule(evsel);

	cost = apply_rule(evsel, info, sample);
	info->cost_sum += cost;
	info->cost_squares += (double)cost * cost;
	return cost;
}

/**
 * evsel__samples_memory - is this one of the events that perf mem records?
 * @evsel: the event, whose samples need not have been read
 *
 * Return: false for cycles, page faults and the like, even with data addresses.
 */
bool evsel__samples_memory(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (attr->type != PERF_TYPE_RAW && attr->type < PERF_TYPE_MAX)
		return false;

	/* If it records only stores, perf mem asks for no weights. */
	return has_latencies(evsel) || (attr->sample_type & PERF_SAMPLE_DATA_SRC &&
					strstr(evsel__name(evsel), "mem-stores"));
}

/* Return: the event, or the first of its group if that is shown as one, that costs latency. */
static struct evsel *find_latency(struct evsel *evsel)
{
	struct evsel *pos;

	if (evsel->precise && evsel->precise->costs_latency)
		return evsel;

	if (evsel__is_group_event(evsel)) {
		for_each_group_member(pos, evsel) {
			if (pos->precise && pos->precise->costs_latency)
				return pos;
		}
	}
	return NULL;
}

/**
 * mem_cost__is_latency - have an event's samples cost their latency?
 * @evsel: the event, or the leader of a group that is shown as one
 *
 * Return: true if its sums are cycles of latency, false if they are periods.
 */
bool mem_cost__is_latency(struct evsel *evsel)
{
	return find_latency(evsel);
}

/**
 * mem_cost__chance - how far chance may have moved an event's total latency
 * @evsel: the event, or the leader of a group that is shown as one
 *
 * Each sample might as well not have been taken, and then its cost is the
 * uncertainty that it brings. Those add up as squares, so a total that rests on a
 * few slow loads is uncertain however many fast ones there are.
 *
 * Return: one standard error, in percent; or 0 if it is too small to speak of.
 */
double mem_cost__chance(struct evsel *evsel)
{
	double percent;

	evsel = find_latency(evsel);
	if (!evsel || !evsel->precise->cost_sum)
		return 0;

	percent = 100 * sqrt(evsel->precise->cost_squares) / evsel->precise->cost_sum;
	return percent >= NOTABLE_CHANCE ? percent : 0;
}

/**
 * mem_cost__fprintf_chance - say in a header that there are too few samples, if so
 * @percent: a result of mem_cost__chance()
 * @fp: where to
 *
 * Return: the length.
 */
size_t mem_cost__fprintf_chance(double percent, FILE *fp)
{
	if (!percent)
		return 0;
	return fprintf(fp, "# Few samples: chance moves the total by about %.0f%%. %s\n", percent,
		       "Record for longer.");
}

/**
 * mem_cost__threshold - how slow a load had to be, to be recorded
 * @evsel: the event, or the leader of a group that is shown as one
 *
 * Return: cycles, or 0 if no load is known to have been left out.
 */
u64 mem_cost__threshold(struct evsel *evsel)
{
	u64 cycles;

	evsel = find_latency(evsel) ?: evsel;
	if (!evsel__samples_memory(evsel))
		return 0;
	if (evsel__precise_source(evsel) != PRECISE_SOURCE_PEBS)
		return evsel->precise ? evsel->precise->mem_latency : 0;

	cycles = evsel->core.attr.config1 & PEBS_THRESHOLD_MASK;
	return cycles > MEM_COST_ALL_LOADS ? cycles : 0;
}

/**
 * mem_cost__describe - say what a view adds up, for its header
 * @evsel: the event, or the leader of a group that is shown as one
 * @buf: MEM_COST_TEXT_MAX bytes
 *
 * Return: @buf.
 */
const char *mem_cost__describe(struct evsel *evsel, char *buf)
{
	u64 threshold = mem_cost__threshold(evsel);
	const char *what = "events (period); the samples have no latency";
	int len;

	if (mem_cost__is_latency(evsel))
		what = "cycles of latency (latency x period)";
	else if (evsel->precise && evsel->precise->cost_rule == MEM_COST_IBS_CYCLES)
		what = "cycles of running time (period); IBS counted cycles";

	len = scnprintf(buf, MEM_COST_TEXT_MAX, "%s", what);
	if (threshold)
		scnprintf(buf + len, MEM_COST_TEXT_MAX - len,
			  ", without the loads under %" PRIu64 " cycles", threshold);
	return buf;
}

/**
 * mem_cost__percent_type - what the percentages of an annotation are shares of
 * @evsel: the event, or the leader of a group that is shown as one
 * @type: PERCENT_PERIOD_LOCAL or one of its kind
 *
 * Return: as percent_type_str(), but "latency" where that is what is added up.
 */
const char *mem_cost__percent_type(struct evsel *evsel, unsigned int type)
{
	if (type == PERCENT_PERIOD_LOCAL && mem_cost__is_latency(evsel))
		return "local latency";
	if (type == PERCENT_PERIOD_GLOBAL && mem_cost__is_latency(evsel))
		return "global latency";
	return percent_type_str(type);
}
