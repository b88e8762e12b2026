// SPDX-License-Identifier: GPL-2.0
/*
 * How many records a precise event may make, and how long they may wait in
 * the hardware's buffer.
 *
 * The core's usual accounting takes an interrupt for one sample. Here it
 * stands for any number, so rates are worked out from records and time.
 * All of it can run in NMI, and neither locks nor allocates.
 */
#include <linux/math64.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>

#include "capture.h"
#include "internal.h"
#include "regs.h"

/*
 * A reader is woken when the ring is half full. Batches of this share of it
 * leave the reader about as long to answer as single samples do.
 */
#define RING_SHARE		8

/* For guessing at a sample's size; no PMU that batches has more. */
#define MAX_BRANCHES		32

static unsigned int max_per_tick(void)
{
	return DIV_ROUND_UP((unsigned int)READ_ONCE(sysctl_perf_event_sample_rate), HZ);
}

static unsigned int ring_limit(struct perf_event *event)
{
	unsigned int size = sizeof(struct perf_event_header) + event->header_size +
			    event->id_header_size + perf_regs_max_size(event, U64_MAX);
	struct perf_buffer *rb;

	if (has_branch_stack(event))
		size += MAX_BRANCHES * sizeof(struct perf_branch_entry);

	guard(rcu)();

	rb = perf_event_ring(event);
	if (!rb || !rb->nr_pages)
		return UINT_MAX;

	return min3(perf_data_size(rb) / RING_SHARE, (unsigned long)rb->watermark,
		    (unsigned long)UINT_MAX) / size;
}

/**
 * perf_capture_batch_limit - how many records may wait for an interrupt
 * @precise: an event on this CPU
 * @events: how many share the hardware's buffer there
 * @blockers: those that the driver sees at this moment, beyond the source's own
 *
 * Return: at least 1.
 */
unsigned int perf_capture_batch_limit(struct perf_precise *precise, unsigned int events,
				      unsigned long blockers)
{
	struct perf_event *event = precise->event;
	int samples_left = atomic_read(&event->event_limit);
	unsigned int limit;
	int blocker;

	if (precise->source.blockers || perf_late_blockers(event))
		return 1;

	if (blockers) {
		for_each_set_bit(blocker, &blockers, PERF_BLOCKER_MAX)
			set_bit(blocker, &precise->held_back);
		return 1;
	}

	/* A throttled event starts again at the next tick, with a whole batch. */
	limit = min(ring_limit(event), max_per_tick());
	if (event->attr.freq)
		limit = min(limit, events * perf_tune_records(event));
	if (samples_left > 0)
		limit = min_t(unsigned int, limit, samples_left);

	return limit ?: 1;
}

/*
 * Interrupts that follow each other without a gap starve the tick, however low
 * their rate, and time alone would pay for them for ever. So count them too.
 * This is asked when the bucket is full, which lets about two ticks' worth through.
 */
static bool starves_the_tick(struct perf_precise *precise, u64 depth)
{
	u64 tick = __this_cpu_read(perf_throttled_seq) * nr_cpu_ids + smp_processor_id();

	if (tick != precise->tick) {
		precise->tick = tick;
		precise->interrupts = 0;
	}
	return precise->interrupts >= depth;
}

/*
 * A leaky bucket, one tick's worth of samples deep: records add to the debt,
 * and time pays it off at perf_event_max_sample_rate. The clock is read only
 * when the bucket seems full, which for most events is rarely.
 */
static bool too_fast(struct perf_precise *precise, unsigned int records)
{
	u64 depth = max_per_tick(), now, paid;
	u32 ns_each;

	precise->debt += records;
	if (likely(precise->debt <= depth))
		return false;

	if (starves_the_tick(precise, depth))
		return true;

	now = local_clock();
	ns_each = NSEC_PER_SEC / READ_ONCE(sysctl_perf_event_sample_rate) ?: 1;
	paid = now > precise->paid_until ? div_u64(now - precise->paid_until, ns_each) : 0;
	if (paid >= precise->debt) {
		precise->debt = 0;
		precise->paid_until = now;
		return false;
	}

	precise->debt = min(precise->debt - paid, 2 * depth);
	precise->paid_until += paid * ns_each;
	return precise->debt > depth;
}

/**
 * perf_capture_account - close an event's part in a drain
 * @precise: the event
 * @records: how many named it, whatever became of them; 0 if the caller
 *	cannot stop the event, which then is never throttled
 * @interrupt: whether the drain ran in the PMU's interrupt
 *
 * Return: what the driver must do with the event.
 */
enum perf_capture_verdict perf_capture_account(struct perf_precise *precise,
					       unsigned int records, bool interrupt)
{
	struct perf_event *event = precise->event;

	if (unlikely(precise->unreported))
		perf_ledger_report(precise);
	if (unlikely(!records))
		return PERF_CAPTURE_CONTINUE;
	if (unlikely(READ_ONCE(event->pending_disable)))
		return PERF_CAPTURE_STOP;

	if (event->attr.freq && interrupt && precise->source.blockers)
		__perf_event_account_interrupt(event, 0);

	precise->interrupts += interrupt;
	if (too_fast(precise, records)) {
		perf_event_throttle(event);
		return PERF_CAPTURE_STOP;
	}

	if (event->attr.freq && !precise->source.blockers) {
		precise->tune.records += records;
		if (interrupt && precise->tune.records >= perf_tune_records(event))
			return PERF_CAPTURE_RESTART;
	}
	return PERF_CAPTURE_CONTINUE;
}
