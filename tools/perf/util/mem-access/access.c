// SPDX-License-Identifier: GPL-2.0
/*
 * What a sample touched, and what that cost. Views, keys and filters ask here rather
 * than read the sample's address or data source, so that they cannot disagree, and
 * so that a new source of addresses has one place to come in.
 *
 * A sample stands for all the events of its period. If those are loads, and
 * the sampled one took 200 cycles, the best guess is that each of them did, so
 * the sample stands for 200 cycles times its period. Neither factor can be left
 * out. Without the latency a hit counts as much as a miss. Without the period,
 * which frequency mode changes as the program runs, a loop that loads rarely
 * counts as much as one that does nothing else.
 */
#include <string.h>
#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "../evsel.h"
#include "../precise/evsel-state.h"
#include "../sample.h"
#include "../sort.h"
#include "access.h"

/* In the config of the PMU ibs_op: count ops, not cycles. */
#define IBS_COUNTS_OPS		BIT_ULL(19)

/* IBS's raw data is a word of capabilities and then registers. IbsOpData3 is the fifth. */
#define IBS_RAW_DATA3		(sizeof(u32) + 4 * sizeof(u64))
#define IBS_WIDTH(data3)	((data3) >> 22 & 0xf)
#define IBS_TLB_LATENCY(data3)	((data3) >> 48)

/*
 * IBS times only the loads that miss the first-level cache. A hit takes 4 or 5
 * cycles on every Zen, and 7 or 8 into a vector register.
 */
#define IBS_HIT_LATENCY		5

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
		return attr->config == AMD_EVENT_RETIRED_OPS;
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

/*
 * Not chosen before the first sample: in a pipe, the machine's description follows
 * the events. Several threads of perf record may choose at once, and all choose alike.
 */
static enum mem_cost_rule rule_of(struct evsel *evsel)
{
	enum mem_cost_rule rule = READ_ONCE(evsel->mem_cost_rule);

	if (rule == MEM_COST_UNDECIDED) {
		rule = choose_rule(evsel);
		WRITE_ONCE(evsel->mem_cost_rule, (u8)rule);
	}
	return rule;
}

/* Return: 0 if the registers were not recorded. */
static u64 ibs_data3(const struct perf_sample *sample)
{
	if (sample->raw_size < IBS_RAW_DATA3 + sizeof(u64))
		return 0;
	return get_unaligned_le64(sample->raw_data + IBS_RAW_DATA3);
}

static u64 ibs_op_cost(const struct mem_access *access, u64 data3)
{
	/* The weight leaves out the wait for the TLB, which on PEBS is part of it. */
	if (access->ops & PERF_MEM_OP_LOAD)
		return max_t(u64, access->latency, IBS_HIT_LATENCY) + IBS_TLB_LATENCY(data3);

	/* Nothing waits for a store. At one cycle each, stores alone rank by number. */
	return access->ops & PERF_MEM_OP_STORE ? 1 : 0;
}

static void add_ibs(struct mem_access *access, enum mem_cost_rule rule, u64 data3)
{
	if (access->ops && IBS_WIDTH(data3))
		access->size = 1U << (IBS_WIDTH(data3) - 1);

	if (rule == MEM_COST_IBS_OPS) {
		access->cost = ibs_op_cost(access, data3);
		access->unit = MEM_UNIT_LATENCY;
	} else {
		/* Slow code is sampled more often already; its latency would count twice. */
		access->unit = MEM_UNIT_TIME;
	}
}

/**
 * mem_access__resolve - say what a sample touched
 * @sample: the sample, after timer_sample__decode() if it may be a timer's
 *
 * The answer does not depend on the sample's period, so it is the same before and
 * after a view has replaced that by the cost.
 *
 * Return: the access. One that is not about memory has no origin, and a cost of 1.
 */
struct mem_access mem_access__resolve(const struct perf_sample *sample)
{
	struct evsel *evsel = sample->evsel;
	const union perf_mem_data_src source = { .val = sample->data_src };
	bool tells_ops = evsel->core.attr.sample_type & PERF_SAMPLE_DATA_SRC;
	enum mem_cost_rule rule = rule_of(evsel);
	struct mem_access access = {
		.origin		= sample->addr ? MEM_ORIGIN_RECORDED : MEM_ORIGIN_NONE,
		.addr		= sample->addr,
		.phys_addr	= sample->phys_addr,
		.ops		= source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE),
		.cpumode	= sample->cpumode,
		.time		= sample->time,
		.latency	= sample->weight,
		.cost		= 1,
		.unit		= MEM_UNIT_EVENTS,
	};

	/* An atomic operation always writes, though the hardware reports it as its load. */
	if (source.mem_lock & PERF_MEM_LOCK_LOCKED)
		access.marks = MEM_MARK_LOCKED | MEM_MARK_WRITES;

	if (rule == MEM_COST_IBS_OPS || rule == MEM_COST_IBS_CYCLES)
		add_ibs(&access, rule, ibs_data3(sample));

	if (sample->decoded.origin) {
		access.origin = sample->decoded.origin;
		access.reason = sample->decoded.reason;
		access.marks = sample->decoded.marks;
		access.size = sample->decoded.size;
		access.unit = MEM_UNIT_CLOCK;
	}

	/* Stores have no latency before Sapphire Rapids, nor has PEBS in a guest. */
	if (rule == MEM_COST_ACCESSES && access.latency && (access.ops || !tells_ops)) {
		access.cost = access.latency;
		access.unit = MEM_UNIT_LATENCY;
	}
	return access;
}

/**
 * mem_access__scrub_raw - keep of a sample's raw data only what its cost needs
 * @sample: the sample
 * @raw: a copy of its raw data
 *
 * Return: true if @raw is IBS's registers, and now holds no address.
 */
bool mem_access__scrub_raw(const struct perf_sample *sample, void *raw)
{
	enum mem_cost_rule rule = rule_of(sample->evsel);
	u64 data3 = ibs_data3(sample);

	if (rule != MEM_COST_IBS_OPS && rule != MEM_COST_IBS_CYCLES)
		return false;

	memset(raw, 0, sample->raw_size);
	if (data3)
		put_unaligned_le64(data3, raw + IBS_RAW_DATA3);
	return true;
}
