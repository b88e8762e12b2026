// SPDX-License-Identifier: GPL-2.0
/*
 * How many records a precise event may make, and how long they may wait in
 * the hardware's buffer.
 *
 * The core's usual accounting takes an interrupt for one sample. Here it
 * stands for any number, so rates are worked out from records and time.
 * All but perf_capture_sync() can run in NMI, and neither locks nor allocates.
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

static DEFINE_PER_CPU(void (*)(void), capture_drain);

/**
 * perf_capture_set_drain - say that records may wait on this CPU
 * @drain: delivers them, and asks perf_capture_batch_limit() again. It is
 *	called with interrupts off, also when there are no records or no events.
 */
void perf_capture_set_drain(void (*drain)(void))
{
	this_cpu_write(capture_drain, drain);
}

/**
 * perf_capture_drain - deliver the records that wait on this CPU
 *
 * A record names neither its task nor its address space, so call this before
 * either changes. Disabling the PMU has the same effect, which covers context
 * switches and every change to an event.
 */
void perf_capture_drain(void)
{
	void (*drain)(void);

	guard(irqsave)();

	drain = this_cpu_read(capture_drain);
	if (drain)
		drain();
}

static void drain_remote(void *unused)
{
	perf_capture_drain();
}

/* Drain where @event's ring is written, and have the size of its batches worked out again. */
void perf_capture_sync(struct perf_event *event)
{
	int cpu = event->attr.inherit && event->cpu >= 0 ? event->cpu : READ_ONCE(event->oncpu);

	/* An event that moves meanwhile is drained as it leaves, and sized as it arrives. */
	if (event->precise && !event->precise->source.blockers && cpu >= 0)
		smp_call_function_single(cpu, drain_remote, NULL, 1);
}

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
	/* The count may have been reset. */
	if (events <= 0 || elapsed <= 0)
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

/**
 * perf_capture_update_userpage - publish an event's count after its counter was rewritten
 * @event: any event
 *
 * A precise event's interrupt changes neither the counter's index nor the times
 * in the mmap page, from which a reader works out the present ones. Refreshing
 * them would cost as much as writing the sample.
 */
void perf_capture_update_userpage(struct perf_event *event)
{
	struct perf_event_mmap_page *page;
	struct perf_buffer *rb;

	guard(rcu)();

	rb = READ_ONCE(event->rb);
	if (!rb)
		return;

	page = rb->user_page;
	if (!event->precise || !in_nmi() || !page->cap_user_time) {
		perf_event_update_userpage(event);
		return;
	}

	page->lock++;
	/* The reader is on this CPU, and checks the lock before and after. */
	barrier();
	page->offset = local64_read(&event->count) + atomic64_read(&event->child_count) -
		       (page->index ? local64_read(&event->hw.prev_count) : 0);
	barrier();
	page->lock++;
}
