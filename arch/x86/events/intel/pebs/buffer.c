// SPDX-License-Identifier: GPL-2.0
/*
 * Emptying a CPU's PEBS buffer, and settling the counters that wrote to it.
 *
 * A record means something only together with the counter assignment, layout,
 * period and task under which it was written. One rule keeps those together:
 * the buffer is drained whenever the PMU is disabled, and the core disables
 * the PMU before it changes any of them. So no record exists outside the time
 * between enabling PEBS and intel_pebs_drain().
 *
 * All but the two functions that manage memory can run in NMI, and neither
 * lock nor allocate.
 */
#include <linux/sched/clock.h>

#include "../../perf_event.h"
#include "pebs.h"

/**
 * struct pebs_cpu - what a CPU needs while any PEBS event exists
 * @counted: this drain has brought the events' counts up to date
 * @data_cfg: what @drain's format was last described from
 * @drain: the current or last drain
 */
struct pebs_cpu {
	bool			counted;
	u64			data_cfg;
	struct pebs_drain	drain;
};

static_assert(sizeof(struct pebs_cpu) <= PCPU_MIN_UNIT_SIZE);

static struct pebs_cpu __percpu *pebs_cpus;
static unsigned int pebs_users;
static DEFINE_MUTEX(pebs_users_lock);

int pebs_get_cpu_state(void)
{
	guard(mutex)(&pebs_users_lock);

	if (!pebs_users)
		pebs_cpus = alloc_percpu(struct pebs_cpu);
	if (!pebs_cpus)
		return -ENOMEM;

	pebs_users++;
	return 0;
}

void pebs_put_cpu_state(void)
{
	guard(mutex)(&pebs_users_lock);

	if (!--pebs_users)
		free_percpu(pebs_cpus);
}

/* hw.sample_period will not do: PERF_EVENT_IOC_PERIOD sets it before the drain. */
static u64 reload_period(struct cpu_hw_events *cpuc, int idx)
{
	if (idx >= INTEL_PMC_IDX_FIXED && x86_pmu.intel_cap.pebs_format < 5)
		idx -= INTEL_PMC_IDX_FIXED - MAX_PEBS_EVENTS_FMT4;

	return -cpuc->ds->pebs_event_reset[idx] & x86_pmu.cntval_mask;
}

/*
 * A counter that reloads itself runs from minus a period to zero, again and
 * again. Its event has gone as far as the counter has, and further by the
 * @reloaded events that the reloads took back.
 */
static void update_count(struct perf_event *event, u64 reloaded)
{
	struct hw_perf_event *hwc = &event->hw;
	int sign = x86_pmu.cntval_bits - 1;
	s64 then = sign_extend64(local64_read(&hwc->prev_count), sign);
	u64 raw;
	s64 now;

	rdpmcl(hwc->event_base_rdpmc, raw);
	now = sign_extend64(raw, sign);

	local64_set(&hwc->prev_count, raw);
	local64_set(&hwc->period_left, -now);
	local64_add(now - then + reloaded, &event->count);
	perf_capture_update_userpage(event);
}

static void count_records(struct cpu_hw_events *cpuc, struct pebs_drain *drain, int idx,
			  unsigned int records)
{
	struct perf_event *event = cpuc->events[idx];
	u64 arming = drain->format.arms ? records : 0;

	if (event->hw.flags & PERF_X86_EVENT_AUTO_RELOAD)
		update_count(event, records * reload_period(cpuc, idx) + arming);
	else
		local64_add(arming, &event->count);
}

static void count_ahead(struct pebs_drain *drain)
{
	struct pebs_cpu *state = container_of(drain, struct pebs_cpu, drain);
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	if (state->counted)
		return;
	state->counted = true;

	for (u64 left = drain->enabled; left; left &= left - 1)
		count_records(cpuc, drain, __ffs64(left), pebs_count_records(drain, __ffs64(left)));
}

static void open_counter(struct pebs_drain *drain, int idx)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	struct pebs_slot *slot = &drain->slots[idx];
	struct perf_event *event = cpuc->events[idx];
	struct hw_perf_event *hwc = &event->hw;

	/* The first record ends the period that was running when the counter started. */
	slot->precise = event->precise;
	slot->period = hwc->last_period;

	if (hwc->flags & PERF_X86_EVENT_AUTO_RELOAD) {
		slot->reload = reload_period(cpuc, idx);
		slot->early = false;
		hwc->last_period = slot->reload;
	} else {
		slot->reload = slot->period;
		slot->early = !intel_pmu_save_and_restart(event) &&
			      slot->period > x86_pmu.max_period;
	}
}

static const struct pebs_counter_ops counter_ops = {
	.open		= open_counter,
	.count_ahead	= count_ahead,
};

static void close_counter(struct cpu_hw_events *cpuc, struct pebs_cpu *state, int idx,
			  bool interrupt)
{
	struct pebs_slot *slot = &state->drain.slots[idx];
	struct perf_event *event = slot->precise->event;
	/* Another sample's read in NMI drains too, but nobody then updates PEBS_ENABLE. */
	bool can_stop = interrupt || !in_nmi();

	if (interrupt)
		cpuc->pebs_drained = max(cpuc->pebs_drained, slot->records);
	if (!state->counted)
		count_records(cpuc, &state->drain, idx, slot->records);

	switch (perf_capture_account(slot->precise, can_stop ? slot->records : 0, interrupt)) {
	case PERF_CAPTURE_CONTINUE:
		break;
	case PERF_CAPTURE_STOP:
		x86_pmu_stop(event, 0);
		break;
	case PERF_CAPTURE_RESTART:
		x86_pmu_stop(event, PERF_EF_UPDATE);
		event->pmu->start(event, PERF_EF_RELOAD);
		break;
	}
}

static void read_clock(struct pebs_drain *drain)
{
	drain->has_time = drain->format.tsc && sched_clock_stable() && using_native_sched_clock();
	if (!drain->has_time)
		return;

	cyc2ns_read_begin(&drain->clock);
	cyc2ns_read_end();
	drain->clock.cyc2ns_offset += __sched_clock_offset;
}

/* Take the records out of the hardware's hands; false if there are none. */
static bool claim_records(struct debug_store *ds, struct pebs_drain *drain, bool interrupt)
{
	unsigned int size = drain->format.words * sizeof(u64);
	unsigned int used = min(ds->pebs_index, ds->pebs_absolute_maximum) - ds->pebs_buffer_base;
	unsigned int threshold = ds->pebs_interrupt_threshold - ds->pebs_buffer_base;
	const void *base = (const void *)(unsigned long)ds->pebs_buffer_base;

	if (ds->pebs_index <= ds->pebs_buffer_base)
		return false;

	ds->pebs_index = ds->pebs_buffer_base;
	drain->base = base;
	drain->top = base + rounddown(used, size);
	drain->raiser = interrupt ? base + threshold - size : NULL;
	return true;
}

/* Only the interrupt reads the branches, so outside it they are an earlier one's. */
static void forget_branches(struct cpu_hw_events *cpuc, struct pt_regs *irq_regs)
{
	if (!irq_regs && !in_nmi())
		WRITE_ONCE(cpuc->lbr_stack.nr, 0);
}

/**
 * intel_pebs_drain - deliver or count every record in this CPU's buffer
 * @irq_regs: the registers of the PMU's interrupt, or NULL outside it
 *
 * The counters must not be running.
 */
void intel_pebs_drain(struct pt_regs *irq_regs)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	u64 enabled = pebs_enabled_counters(cpuc);
	struct pebs_drain *drain;
	struct pebs_cpu *state;

	/* Without an event there may be no buffer and no state. */
	if (!enabled || !x86_pmu.pebs_active)
		return;

	state = this_cpu_ptr(pebs_cpus);
	drain = &state->drain;
	if (READ_ONCE(cpuc->pebs_draining))
		return;
	/* A late NMI will not read the branches, and must not take an earlier one's for its own. */
	forget_branches(cpuc, irq_regs);
	WRITE_ONCE(cpuc->pebs_draining, true);
	/* An NMI before this point has drained to the end; one after it does nothing. */
	barrier();

	if (unlikely(!drain->ops || state->data_cfg != cpuc->active_pebs_data_cfg)) {
		state->data_cfg = cpuc->active_pebs_data_cfg;
		pebs_format_describe(&drain->format, x86_pmu.intel_cap.pebs_format,
				     state->data_cfg);
		drain->ops = &counter_ops;
	}

	if (claim_records(cpuc->ds, drain, irq_regs)) {
		/* One may have come just before ->pebs_draining was set. */
		forget_branches(cpuc, irq_regs);

		state->counted = false;
		drain->enabled = enabled;
		read_clock(drain);
		pebs_drain_records(drain, irq_regs);

		for (u64 left = drain->opened; left; left &= left - 1)
			close_counter(cpuc, state, __ffs64(left), irq_regs);

		/* An event with a limit is never staged, and now has fewer samples left. */
		if (state->counted && irq_regs && cpuc->n_large_pebs)
			intel_pebs_set_threshold(cpuc);
	}

	barrier();
	WRITE_ONCE(cpuc->pebs_draining, false);
}

/**
 * intel_pebs_read - bring the count of an event that reloads itself up to date
 * @event: the event; the counters must not be running
 */
void intel_pebs_read(struct perf_event *event)
{
	/* A drain that a sample's read can come from has counted ahead. */
	if (event->precise && this_cpu_read(cpu_hw_events.pebs_draining))
		return;

	intel_pebs_drain(NULL);
	update_count(event, 0);
}

/**
 * intel_pebs_stop - settle the count of an event whose records go elsewhere
 * @event: a precise event that is being stopped
 *
 * Its counter may have been reloaded unseen, and x86_perf_event_update() would
 * take that step back for a huge one forward.
 */
void intel_pebs_stop(struct perf_event *event)
{
	if (event->hw.flags & PERF_X86_EVENT_AUTO_RELOAD && !pebs_drained_by_us(event))
		update_count(event, 0);
}
