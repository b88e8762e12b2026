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

/* The period is corrected at once when this many ticks' worth of records comes without a tick. */
#define TUNE_TICKS		2
#define TUNE_MIN_RECORDS	4

/* A measured rate counts for as much as the old period once it rests on this many records. */
#define TUNE_INERTIA		4

/* No counter is this fast, and a rate below it cannot overflow the division. */
#define MAX_EVENTS_PER_NS	1024

static unsigned int max_per_tick(void)
{
	return DIV_ROUND_UP((unsigned int)READ_ONCE(sysctl_perf_event_sample_rate), HZ);
}

static unsigned int tune_after(struct perf_event *event)
{
	/* The frequency was held against an int when it was set. */
	return max(TUNE_TICKS * DIV_ROUND_UP((u32)event->attr.sample_freq, HZ), TUNE_MIN_RECORDS);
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
 * @crowded: one of them needs an interrupt for each record
 *
 * Return: at least 1.
 */
unsigned int perf_capture_batch_limit(struct perf_precise *precise, unsigned int events,
				      bool crowded)
{
	struct perf_event *event = precise->event;
	int samples_left = atomic_read(&event->event_limit);
	unsigned int limit;

	/* Whoever asks for a signal for each sample wants it where the sample was. */
	if (precise->source.blockers || *perf_event_fasync(event))
		return 1;

	if (crowded) {
		WRITE_ONCE(precise->crowded, true);
		return 1;
	}

	/* A throttled event starts again at the next tick, with a whole batch. */
	limit = min(ring_limit(event), max_per_tick());
	if (event->attr.freq)
		limit = min(limit, events * tune_after(event));
	if (samples_left > 0)
		limit = min_t(unsigned int, limit, samples_left);

	return limit ?: 1;
}

/**
 * perf_capture_started - tell the core that an event's period has been programmed
 * @precise: the event
 */
void perf_capture_started(struct perf_precise *precise)
{
	struct perf_event *event = precise->event;

	if (!event->attr.freq || precise->source.blockers)
		return;

	precise->tune.time = local_clock();
	precise->tune.count = local64_read(&event->count);
	precise->tune.period = event->hw.sample_period;
	precise->tune.records = 0;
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

/*
 * Choose the period for the event's next start. The core's filter takes one
 * small step for each call, which was meant to come with each sample; here the
 * step grows with the number of records.
 */
static void tune(struct perf_precise *precise, unsigned int records)
{
	struct perf_event *event = precise->event;
	s64 events = local64_read(&event->count) - precise->tune.count;
	s64 elapsed = local_clock() - precise->tune.time;
	u64 old = precise->tune.period, ideal;
	u32 weight;

	precise->tune.records += records;
	/* The count may have been reset, or swapped with another task's for inherit_stat. */
	if (events <= 0 || elapsed <= events / MAX_EVENTS_PER_NS)
		return;

	/* A short burst says little about the rate over a tick, hence the cap. */
	ideal = mul_u64_u64_div_u64(events, NSEC_PER_SEC / (u32)event->attr.sample_freq, elapsed);
	ideal = min(ideal, 16 * old);

	weight = min(precise->tune.records, 16 * TUNE_INERTIA);
	event->hw.sample_period = div_u64(ideal * weight + old * TUNE_INERTIA,
					  weight + TUNE_INERTIA) ?: 1;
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
		tune(precise, records);
		if (interrupt && precise->tune.records >= tune_after(event))
			return PERF_CAPTURE_RESTART;
	}
	return PERF_CAPTURE_CONTINUE;
}
