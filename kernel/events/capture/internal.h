/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The core's state for precise events, which no driver sees.
 *
 * A capture reaches its ring by one of two writers. deliver.c takes any capture,
 * one by one, along the path of every other sample. writer.c takes those that
 * only have to be copied, stages them, and writes many at once from a template.
 * batch.c chooses between them, for each event and drain.
 *
 * An event is on one CPU at a time and its drains do not nest, so all of this
 * has one writer, and no lock, unless it says otherwise.
 */
#ifndef _KERNEL_EVENTS_CAPTURE_INTERNAL_H
#define _KERNEL_EVENTS_CAPTURE_INTERNAL_H

#include <linux/perf_capture.h>

#include "../regs.h"
#include "hooks.h"

/**
 * struct perf_filter - what an event's attributes mean for its captures; deliver.c
 * @flags: the PERF_CAPTURE_* flags for which a capture may be dropped or trimmed
 * @borrowed_sets: the PERF_SAMPLE_REGS_* sets that have registers which the
 *	hardware does not capture, and which must be the interrupt's
 */
struct perf_filter {
	unsigned int	flags;
	u64		borrowed_sets;
};

/* Capacities only: an event whose samples need more gets no template. */
#define PERF_TEMPLATE_WORDS	112
#define PERF_TEMPLATE_SPANS	12

/**
 * struct perf_template - where each word of an event's samples comes from; template.c
 * @key: of the struct perf_record_map that it was made for, or 0
 * @uses_hw: whether some register comes from perf_capture::hw
 * @uses_record: whether some word comes from the capture's record
 * @spans: the lengths of the runs of words that come from the capture and from its
 *	record by turns, until one of the capture's is 0
 * @from: for each word, its byte offset there
 * @tail_size: the bytes that end the sample, after those, and that stand in the record
 *	just so. The XMM registers do.
 * @tail_from: their offset in the record
 *
 * The samples' size and headers are in the lane, where perf_batch_add() needs
 * them. A size of 0 means that there is no template.
 */
struct perf_template {
	u64	key;
	bool	uses_hw;
	bool	uses_record;
	u8	spans[PERF_TEMPLATE_SPANS + 1];
	u16	tail_size, tail_from;
	u16	from[PERF_TEMPLATE_WORDS];
};

/**
 * struct perf_ledger - what became of an event's records; ledger.c
 * @delivered: samples written to the ring or given to a handler, inexact and exact
 * @lost: the others, by reason
 * @skipped: periods that went by without the hardware making a record
 * @buffer_full: how often that was because its buffer had no room
 */
struct perf_ledger {
	local64_t	delivered[2];
	local64_t	lost[PERF_LOST_MAX];
	local64_t	skipped;
	local64_t	buffer_full;
};

/**
 * struct perf_accounts - an event's ledgers; ledger.c
 * @own: of its own records
 * @departed: of its children that are gone; under child_mutex
 * @unsampled: events that no record stands for, and that are not yet a whole period
 * @blockers_seen: those that have arisen at some time since it was opened; atomic bits
 */
struct perf_accounts {
	struct perf_ledger	own;
	struct perf_ledger	departed;
	u64			unsampled;
	unsigned long		blockers_seen;
};

/**
 * struct perf_loss_reports - what PERF_RECORD_LOST_SAMPLES has told of; lost.c
 * @due: whether the ledger has more
 * @written: the losses so far, by reason
 */
struct perf_loss_reports {
	bool	due;
	u64	written[PERF_LOST_MAX];
};

/**
 * struct perf_throttle - an event's rate, against the limit; throttle.c
 * @debt: records that elapsed time has not yet paid for
 * @paid_until: the time that has been set against @debt
 * @tick: the CPU and its tick, when @debt was last looked at
 * @interrupts: how many have brought records since @tick changed
 */
struct perf_throttle {
	u64	debt;
	u64	paid_until;
	u64	tick;
	u64	interrupts;
};

/**
 * struct perf_tuning - what has been seen since a period was last chosen; frequency.c
 * @count: the event's count then
 * @ran: the time for which it has run since, up to its last stop
 * @started: the time of its last start
 * @records: how many it has made
 * @settled: that choice was no great change
 */
struct perf_tuning {
	u64	count;
	u64	ran;
	u64	started;
	u32	records;
	bool	settled;
};

/**
 * struct perf_precise - the core's state for an event with a precise source
 * @lane: what the driver's loop needs, renewed for each drain
 * @source: as the driver declared it
 * @filter: for the one-by-one writer
 * @template: for the staged writer
 * @accounts: for fdinfo
 * @reports: for the ring's reader
 * @throttle: for perf_event_max_sample_rate
 * @tuning: for frequency mode
 */
struct perf_precise {
	struct perf_lane		lane;
	struct perf_capture_source	source;
	struct perf_filter		filter;
	struct perf_template		template;
	struct perf_accounts		accounts;
	struct perf_loss_reports	reports;
	struct perf_throttle		throttle;
	struct perf_tuning		tuning;
};

static inline struct perf_precise *perf_lane_owner(const struct perf_lane *lane)
{
	return container_of(lane, struct perf_precise, lane);
}

/* A child's samples go to its parent's ring. The caller holds rcu_read_lock(). */
static inline struct perf_buffer *perf_event_ring(struct perf_event *event)
{
	return READ_ONCE((event->parent ?: event)->rb);
}

/* deliver.c */
void perf_filter_init(struct perf_event *event);
u16 perf_capture_misc(unsigned int flags);

/* Whether the drain has an interrupt whose registers @event may show */
static inline bool perf_batch_lends_regs(struct perf_batch *batch, struct perf_event *event)
{
	return batch->irq_regs && !perf_mode_excluded(event, user_mode(batch->irq_regs));
}

/* template.c */
void perf_template_init(struct perf_event *event, const struct perf_record_map *map);

/* ledger.c */
unsigned long perf_ledger_sum(struct perf_event *event, struct perf_ledger *sum);

static inline void perf_ledger_deliver(struct perf_precise *precise, u16 misc)
{
	local64_inc(&precise->accounts.own.delivered[!!(misc & PERF_RECORD_MISC_EXACT_IP)]);
}

/*
 * lost.c. These losses get a record of their own. A full ring has PERF_RECORD_LOST,
 * and the rest were asked for: tools would warn of them for nothing.
 */
#define PERF_LOST_REPORTED	(BIT(PERF_LOST_COLLISION) | BIT(PERF_LOST_MALFORMED))

void perf_report_losses(struct perf_event *event);

/* waiting.c */
unsigned long perf_added_blockers(struct perf_event *event);

/* throttle.c */
bool perf_throttle_overflows(struct perf_throttle *throttle, u64 depth);

static inline unsigned int perf_samples_per_tick(void)
{
	return DIV_ROUND_UP((unsigned int)READ_ONCE(sysctl_perf_event_sample_rate), HZ);
}

/* Add a drain's records to the bucket. */
static inline void perf_throttle_add(struct perf_throttle *throttle, unsigned int records,
				     bool interrupt)
{
	throttle->interrupts += interrupt;
	throttle->debt += records;
}

/* Whether the event must be throttled */
static inline bool perf_throttle_exceeded(struct perf_throttle *throttle)
{
	u64 depth = perf_samples_per_tick();

	return unlikely(throttle->debt > depth) && perf_throttle_overflows(throttle, depth);
}

/* frequency.c */
unsigned int perf_tune_records(struct perf_event *event);

#endif /* _KERNEL_EVENTS_CAPTURE_INTERNAL_H */
