// SPDX-License-Identifier: GPL-2.0
/*
 * A PEBS event's counter: what it has counted, and keeping it alive.
 *
 * The counter runs from minus a period up to zero. There it usually only arms
 * PEBS; the next event makes the record, and with the record the hardware
 * reloads the counter. If that record never comes, because the counter was
 * disarmed first or because the buffer was full, neither does the reload. The
 * counter then counts on from zero, and is silent until software writes it.
 *
 * All of this can run in NMI, and neither locks nor allocates. The counters
 * must not be running.
 */
#include <asm/cpu_device_id.h>
#include <asm/msr.h>

#include "../../perf_event.h"
#include "pebs.h"

#define INST_RETIRED_PREC_DIST	0x01c0

#define FILTER_BITS	(ARCH_PERFMON_EVENTSEL_CMASK | ARCH_PERFMON_EVENTSEL_INV | \
			 ARCH_PERFMON_EVENTSEL_EDGE | ARCH_PERFMON_EVENTSEL_ANY)

/**
 * pebs_pdist_counters - the counters on which any event has precise distribution
 * @pmu: of one kind of core, or NULL if there is only one
 *
 * Return: bits by the counters' index.
 */
u64 pebs_pdist_counters(struct pmu *pmu)
{
	const u64 instructions = BIT_ULL(INTEL_PMC_IDX_FIXED_INSTRUCTIONS);
	const struct event_constraint *core = hybrid(pmu, pebs_constraints);

	if (x86_pmu.arch_pebs)
		return hybrid(pmu, arch_pebs_cap).pdists;

	/* Only these tables tell the cores apart: Crestmont, Lion Cove, and their successors. */
	if (core == intel_cmt_pebs_event_constraints || core == intel_dkt_pebs_event_constraints ||
	    core == intel_lnc_pebs_event_constraints)
		return instructions | BIT(1) | BIT(0);

	switch (boot_cpu_data.x86_vfm) {
	case INTEL_ATOM_GOLDMONT:
	case INTEL_ATOM_GOLDMONT_D:
	case INTEL_ATOM_GOLDMONT_PLUS:
	case INTEL_ATOM_TREMONT:
	case INTEL_ATOM_TREMONT_D:
	case INTEL_ATOM_TREMONT_L:
		return instructions | BIT(0);
	default:
		/* Golden Cove and Gracemont brought counter 0's, with the split latency. */
		return instructions | (x86_pmu.flags & PMU_FL_INSTR_LATENCY ? BIT(0) : 0);
	}
}

/*
 * How many events lie between the overflow and the record: 1, which the reload
 * wipes from the counter, or 0 with precise distribution. That is a property
 * of the counter and the event select, and not of the event's precise level.
 */
static unsigned int arming(struct hw_perf_event *hwc)
{
	if (!x86_pmu.pebs_prec_dist || hwc->config & FILTER_BITS)
		return 1;
	if (this_cpu_read(cpu_hw_events.pebs_pdist) & BIT_ULL(hwc->idx))
		return 0;

	return hwc->idx != 1 || (hwc->config & INTEL_ARCH_EVENT_MASK) != INST_RETIRED_PREC_DIST;
}

static bool reloads_itself(struct perf_event *event)
{
	return event->hw.flags & PERF_X86_EVENT_AUTO_RELOAD;
}

/* hw.sample_period will not do: PERF_EVENT_IOC_PERIOD sets it before the drain. */
static u64 reload_period(int idx)
{
	return -pebs_buffer()->reload_value(idx) & x86_pmu.cntval_mask;
}

/* A counter's value as the events since its overflow, which is negative until then */
static s64 since_overflow(u64 raw)
{
	return sign_extend64(raw, x86_pmu.cntval_bits - 1);
}

/* The events that the counter had to go when it was last written or read */
static s64 programmed(struct hw_perf_event *hwc)
{
	return -since_overflow(local64_read(&hwc->prev_count));
}

static u64 read_counter(struct hw_perf_event *hwc)
{
	return rdpmc(hwc->event_base_rdpmc);
}

/* No event runs backwards, so the counter was reloaded without a record that names it. */
static noinline s64 unseen_reload(struct perf_event *event, s64 step, s64 now, u64 reload)
{
	u64 stride = reload + arming(&event->hw);

	/*
	 * Its period had not ended, so no sample is missing. Nothing tells how far it
	 * had got, or how often this happened; only what it has counted since is certain.
	 */
	if (pebs_reloaded_by_others(event))
		return max_t(s64, now + reload, 0);

	/* Its records go to a guest or a trace, and are counted by their reader. */
	if (!pebs_drained_by_us(event))
		return step;

	/* Formats 1 and 2 can write a record under another counter's name. */
	perf_capture_miss(event, stride, stride, false);
	return max_t(s64, step + stride, 0);
}

/**
 * pebs_counter_advance - update the count of a counter that reloads itself
 * @event: the counter's
 * @raw: its present value
 * @records: how many it has made that are not in the count yet
 * @reload: the period that it reloads
 *
 * The event has gone as far as the counter has, and further by what the reloads took back.
 */
inline void pebs_counter_advance(struct perf_event *event, u64 raw, unsigned int records,
				 u64 reload)
{
	struct hw_perf_event *hwc = &event->hw;
	s64 now = since_overflow(raw);
	s64 step = now + programmed(hwc);

	if (records)
		step += records * (reload + arming(hwc));
	if (unlikely(step < 0))
		step = unseen_reload(event, step, now, reload);

	local64_set(&hwc->prev_count, raw);
	local64_set(&hwc->period_left, -now);
	local64_add(step, &event->count);
	perf_capture_update_userpage(event);
}

static void update_count(struct perf_event *event, unsigned int records)
{
	pebs_counter_advance(event, read_counter(&event->hw), records,
			     reload_period(event->hw.idx));
}

/**
 * pebs_counter_restart - give a counter that has made its record another period
 * @event: the counter's; nothing is done if it reloads itself
 *
 * Return: false if the last was only a piece of a period that is too long for the counter.
 */
inline bool pebs_counter_restart(struct perf_event *event)
{
	struct hw_perf_event *hwc = &event->hw;
	s64 due, beyond;
	bool ended;

	if (reloads_itself(event))
		return true;

	due = local64_read(&event->count) + local64_read(&hwc->period_left);
	ended = hwc->last_period <= x86_pmu.max_period;
	ended |= intel_pmu_save_and_restart(event);

	/*
	 * What such a counter has counted since its record is taken off the next
	 * period, unless it is a whole one. Frequency mode answers that with a
	 * longer period, but a fixed one has then missed a sample.
	 */
	beyond = local64_read(&event->count) - due;
	if (unlikely(beyond >= (s64)hwc->sample_period) && !event->attr.freq)
		perf_capture_miss(event, beyond, hwc->sample_period + arming(hwc), false);

	return ended;
}

/**
 * pebs_counter_open - prepare for a counter's first record in a drain
 * @event: the counter's
 * @slot: gets its ->period, ->reload and ->mid_period
 * @snapshots: its count follows the records. A restart would take it past them, so
 *	the caller owes pebs_counter_restart() after the last.
 */
void pebs_counter_open(struct perf_event *event, struct pebs_slot *slot, bool snapshots)
{
	struct hw_perf_event *hwc = &event->hw;

	/* The first record ends the period that was running when the counter started. */
	slot->period = hwc->last_period;

	if (reloads_itself(event)) {
		slot->reload = reload_period(hwc->idx);
		slot->mid_period = false;
		hwc->last_period = slot->reload;
		return;
	}

	slot->reload = slot->period;
	if (unlikely(snapshots))
		slot->mid_period = local64_read(&hwc->period_left) > programmed(hwc);
	else
		slot->mid_period = !pebs_counter_restart(event);
}

/**
 * pebs_counter_was_armed - had a counter overflowed without a record, when it was last counted?
 * @event: the counter's
 *
 * Return: true if that is certain; see pebs_counter_may_be_armed().
 */
bool pebs_counter_was_armed(struct perf_event *event)
{
	return reloads_itself(event) && programmed(&event->hw) <= 0;
}

/**
 * pebs_counter_may_be_armed - is a counter past its overflow?
 * @event: the counter's
 *
 * Return: true if so. One that does not reload itself still is after its record; but then a
 * record adds only one event to its count, and not a period.
 */
bool pebs_counter_may_be_armed(struct perf_event *event)
{
	return since_overflow(read_counter(&event->hw)) >= 0;
}

/**
 * pebs_counter_count - add to an event's count what its counter cannot show
 * @event: the event
 * @records: how many it has made since the last call
 */
void pebs_counter_count(struct perf_event *event, unsigned int records)
{
	struct hw_perf_event *hwc = &event->hw;

	if (reloads_itself(event))
		update_count(event, records);
	else
		local64_add(records * arming(hwc), &event->count);
}

/*
 * The counter has been written so that it overflows @delay events later than
 * its period says. In frequency mode each sample tells its own period, so that
 * one grows. A fixed period cannot, and the delays add up to missing samples.
 */
static void postpone(struct perf_event *event, u64 delay)
{
	struct hw_perf_event *hwc = &event->hw;

	local64_set(&hwc->period_left, programmed(hwc));
	if (event->attr.freq)
		hwc->last_period += delay;
	else
		perf_capture_miss(event, delay, hwc->last_period + arming(hwc), false);
}

/**
 * pebs_counter_revive - restart a counter that has overflowed and has no record
 * @event: an event whose records have all been drained and counted
 * @buffer_full: the buffer has had no room for another
 */
void pebs_counter_revive(struct perf_event *event, bool buffer_full)
{
	struct hw_perf_event *hwc = &event->hw;
	s64 past = since_overflow(read_counter(hwc));

	/* A guest's counter writes to the guest's buffer, and is the guest's to look after. */
	if (likely(past < 0) || event->attr.exclude_host)
		return;

	if (reloads_itself(event))
		update_count(event, 0);
	else
		static_call(x86_pmu_update)(event);

	/*
	 * The record that would have cleared the overflow bit will not come. Where records
	 * copy those bits, all that follow would name this counter, whoever has it by then.
	 */
	if (x86_pmu.intel_cap.pebs_format < PEBS_FORMAT_APPLICABLE)
		wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, BIT_ULL(hwc->idx));

	/* It has run one piece of a period that is too long for it, and no sample is due. */
	if (local64_read(&hwc->period_left) > 0) {
		static_call(x86_pmu_set_period)(event);
		return;
	}

	/*
	 * A counter that was only armed gets its record as soon as the CPU allows.
	 * One whose record was skipped starts a new period: an immediate sample
	 * would show the way out of this drain, which has not earned it.
	 */
	if (buffer_full && past >= arming(hwc)) {
		perf_capture_miss(event, hwc->last_period + past,
				  hwc->last_period + arming(hwc), true);
		local64_set(&hwc->period_left, 0);
		static_call(x86_pmu_set_period)(event);
	} else {
		local64_set(&hwc->period_left, 1);
		static_call(x86_pmu_set_period)(event);
		postpone(event, programmed(hwc) + past);
	}
}

/**
 * intel_pebs_start - see that a counter that reloads itself has a period to run
 * @event: a precise event that is being started
 */
void intel_pebs_start(struct perf_event *event)
{
	struct hw_perf_event *hwc = &event->hw;
	s64 left = local64_read(&hwc->period_left), period;
	u64 longest = pebs_buffer()->max_reload;

	/* This is not known at the open, since PERF_EVENT_IOC_PERIOD can raise the period. */
	if (unlikely(hwc->sample_period > longest) && !event->attr.freq)
		hwc->flags &= ~PERF_X86_EVENT_AUTO_RELOAD;
	if (!reloads_itself(event))
		return;

	/* The core may start an event without a reload, although its period was changed. */
	if (left <= 0 || left < programmed(hwc))
		static_call(x86_pmu_set_period)(event);

	/* If less of the period is left than the CPU takes, that rest has been rounded up. */
	left = local64_read(&hwc->period_left);
	if (unlikely(left < programmed(hwc)))
		postpone(event, programmed(hwc) - left);

	if (!event->attr.freq)
		return;

	/* A fixed period was checked when it was set, but this one the core made up. */
	period = clamp_t(u64, hwc->sample_period, 2, min(x86_pmu.max_period, longest));
	if (x86_pmu.limit_period)
		x86_pmu.limit_period(event, &period);
	hwc->sample_period = period;

	perf_capture_started(event);
}

/**
 * pebs_counter_settle - settle the count of a counter that reloads itself
 * @event: a precise event that is being stopped, and has no record in the buffer
 *
 * The counter may have been reloaded unseen: its records may go to a guest or
 * a trace, or bear the wrong name. x86_perf_event_update(), which comes next,
 * would take that step back for a huge one forward.
 */
void pebs_counter_settle(struct perf_event *event)
{
	if (!reloads_itself(event))
		return;

	update_count(event, 0);
	if (event->attr.freq)
		perf_capture_stopped(event);
}
