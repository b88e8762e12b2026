// SPDX-License-Identifier: GPL-2.0
/*
 * Emptying a CPU's PEBS buffer.
 *
 * A record means something only together with the counter assignment, layout,
 * period and task under which it was written. One rule keeps those together:
 * the buffer is drained whenever the PMU is disabled, and the core disables
 * the PMU before it changes any of them. So no record exists outside the time
 * between enabling PEBS and intel_pebs_drain().
 *
 * The exception is a stop. The core throttles a whole group from the overflow of
 * any member, and ends an event at its limit from its last sample, so a stop comes
 * with the PMU in any state, and even from inside a drain: see intel_pebs_stop().
 *
 * Disabling the PMU does not call back an NMI that is on its way. "Late NMIs" in
 * Documentation/arch/x86/pebs.rst shows why it can land anywhere here and do no harm.
 *
 * All but the two functions that manage memory can run in NMI, and neither
 * lock nor allocate.
 */
#include "../../perf_event.h"
#include "pebs.h"

/**
 * struct pebs_cpu - what a CPU needs while any PEBS event exists
 * @counted: this drain has brought the events' counts up to date
 * @restarted: it has given an event a new period
 * @data_cfg: what @drain's format was last described from
 * @drain: the current or last drain
 */
struct pebs_cpu {
	bool			counted;
	bool			restarted;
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

/**
 * intel_pebs_cpu_starting - set up a CPU that comes online, whose PMU is known by now
 */
void intel_pebs_cpu_starting(void)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	cpuc->pebs_pdist = pebs_pdist_counters(cpuc->pmu);
	perf_capture_watch(NULL, 0);
	intel_pebs_restore_layout();
}

static void count_ahead(struct pebs_drain *drain)
{
	struct pebs_cpu *state = container_of(drain, struct pebs_cpu, drain);
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	u64 was_armed = 0, armed = 0;

	if (state->counted)
		return;
	state->counted = true;

	for (u64 left = pebs_can_collide(drain->enabled); left; left &= left - 1) {
		int idx = __ffs64(left);

		was_armed |= (u64)pebs_counter_was_armed(cpuc->events[idx]) << idx;
		armed |= (u64)pebs_counter_may_be_armed(cpuc->events[idx]) << idx;
	}

	/* A count that follows the records is right for each sample as it is. */
	for (u64 left = drain->enabled & ~drain->snapshot.counters; left; left &= left - 1) {
		int idx = __ffs64(left);

		pebs_counter_count(cpuc->events[idx],
				   pebs_count_records(drain, idx, was_armed, armed));
	}
}

static struct perf_event *open_counter(struct pebs_drain *drain, int idx)
{
	struct perf_event *event = this_cpu_read(cpu_hw_events.events[idx]);

	pebs_counter_open(event, &drain->slots[idx], drain->snapshot.counters & BIT_ULL(idx));
	return event;
}

static void update_topdown(struct pebs_drain *drain, u64 *values)
{
	struct perf_event *slots = drain->snapshot.events[INTEL_PMC_IDX_FIXED_SLOTS];

	static_call(intel_pmu_update_topdown_event)(slots, values);
}

static const struct pebs_counter_ops counter_ops = {
	.open		= open_counter,
	.count_ahead	= count_ahead,
	.topdown	= update_topdown,
};

static void close_counter(struct cpu_hw_events *cpuc, struct pebs_cpu *state, int idx,
			  bool interrupt)
{
	struct pebs_slot *slot = &state->drain.slots[idx];
	struct perf_event *event = slot->lane->event;

	if (interrupt)
		cpuc->pebs_drained = max(cpuc->pebs_drained, slot->records);

	if (unlikely(state->drain.snapshot.counters & BIT_ULL(idx))) {
		pebs_counter_restart(event);
		pebs_counter_count(event, slot->records - slot->counted);
	} else if (!state->counted) {
		pebs_counter_count(event, slot->records);
	}

	if (likely(perf_capture_account(event, slot->records, interrupt) != PERF_CAPTURE_RESTART))
		return;

	pebs_counter_revive(event, state->drain.claim.full);
	pebs_counter_settle(event);
	x86_pmu_stop(event, PERF_EF_UPDATE);
	event->pmu->start(event, PERF_EF_RELOAD);
	state->restarted = true;
}

/* Do what intel_pebs_stop() has left to the drain, now that the records are counted. */
static noinline void finish_stops(struct cpu_hw_events *cpuc, u64 stopped, bool buffer_full)
{
	for (; stopped; stopped &= stopped - 1) {
		struct perf_event *event = cpuc->events[__ffs64(stopped)];

		pebs_counter_revive(event, buffer_full);
		pebs_counter_settle(event);
	}
}

static noinline void find_snapshot_counters(struct cpu_hw_events *cpuc,
					    struct pebs_snapshot *snapshot)
{
	/* Stopped ones too: throttling stops a group's leader before the member that drains. */
	for (int idx = 0; idx < INTEL_PMC_IDX_FIXED_BTS; idx++) {
		if (cpuc->events[idx] && is_pebs_counter_event_group(cpuc->events[idx]))
			pebs_snapshot_add(snapshot, cpuc->events[idx]);
	}
}

static void read_clock(struct pebs_drain *drain)
{
	drain->has_time = drain->format.tsc && pebs_tsc_is_the_clock();
	if (!drain->has_time)
		return;

	cyc2ns_read_begin(&drain->clock);
	cyc2ns_read_end();
	drain->clock.cyc2ns_offset += __sched_clock_offset;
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
	const struct pebs_buffer_ops *buffer = pebs_buffer();
	struct pebs_drain *drain;
	struct pebs_cpu *state;

	/* Without an event, there may be no buffer and no state. */
	if (!enabled || !x86_pmu.pebs_active)
		return;

	state = this_cpu_ptr(pebs_cpus);
	drain = &state->drain;
	if (READ_ONCE(cpuc->pebs_draining))
		return;

	/* Still in window A, so that each restart by an NMI in window B shows against these. */
	drain->snapshot.counters = 0;
	if (unlikely(cpuc->active_pebs_data_cfg & PEBS_DATACFG_CNTR))
		find_snapshot_counters(cpuc, &drain->snapshot);

	/* An NMI in window B reads no branches, and must not take an earlier one's for its own. */
	forget_branches(cpuc, irq_regs);
	WRITE_ONCE(cpuc->pebs_draining, true);
	/* Window B begins. An NMI in window A ran to its end, and left the buffer empty. */
	barrier();
	/* It may also have stopped an event, and has then seen to that one itself. */
	enabled &= cpuc->pebs_enabled;

	if (unlikely(!drain->counters || state->data_cfg != cpuc->active_pebs_data_cfg)) {
		state->data_cfg = cpuc->active_pebs_data_cfg;
		pebs_format_describe(&drain->format, x86_pmu.intel_cap.pebs_format,
				     state->data_cfg);
		drain->counters = &counter_ops;
	}

	buffer->claim(cpuc, &drain->format, &drain->claim);
	state->counted = false;
	drain->enabled = enabled;
	/* Even with no record: the next drain must know which counters are armed now. */
	if (unlikely(pebs_can_collide(enabled)))
		count_ahead(drain);

	if (drain->claim.base != drain->claim.top) {
		/* An NMI at the very end of window A has read branches again. */
		forget_branches(cpuc, irq_regs);

		state->restarted = false;
		read_clock(drain);
		pebs_drain_records(drain, irq_regs);

		for (u64 left = drain->opened; left; left &= left - 1)
			close_counter(cpuc, state, __ffs64(left), irq_regs);

		/*
		 * An event with a limit has us count ahead, and now has fewer samples
		 * left. One with a new period need no longer hurry.
		 */
		if ((state->counted || state->restarted) && irq_regs && cpuc->n_large_pebs)
			intel_pebs_set_threshold();
	}
	if (buffer->release)
		buffer->release(cpuc);

	if (unlikely(enabled & ~cpuc->pebs_enabled))
		finish_stops(cpuc, enabled & ~cpuc->pebs_enabled, drain->claim.full);

	/*
	 * Any counter may have run into the full buffer, also one without a record
	 * in it. And outside an NMI the PMU has been disabled, which clears
	 * PEBS_ENABLE; Intel does not say whether a counter stays armed over that.
	 */
	if (unlikely(drain->claim.full) || !in_nmi()) {
		for (u64 left = pebs_enabled_counters(cpuc); left; left &= left - 1)
			pebs_counter_revive(cpuc->events[__ffs64(left)], drain->claim.full);
	}

	/* The last event may be leaving. If not, enabling the PMU has the buffer watched again. */
	if (!in_nmi())
		perf_capture_watch(NULL, 0);

	/* Window B ends only when the counts and the slots are at rest. */
	barrier();
	WRITE_ONCE(cpuc->pebs_draining, false);
}

/**
 * intel_pebs_read - bring a count that depends on the records up to date
 * @event: one that reloads itself, or whose group has snapshots; the counters
 *	must not be running
 */
void intel_pebs_read(struct perf_event *event)
{
	/* A drain that a sample's read can come from has counted as far as it should. */
	if (this_cpu_read(cpu_hw_events.pebs_draining))
		return;

	intel_pebs_drain(NULL);

	/* Reading the topdown counters would clear them, under the records to come. */
	if (event->hw.flags & PERF_X86_EVENT_AUTO_RELOAD)
		pebs_counter_count(event, 0);
	else if (!is_topdown_count(event))
		x86_perf_event_update(event);
}

/* A sibling's overflow is stopping @event, in the PMU's interrupt or with the PMU running. */
static noinline void stop_with_records(struct cpu_hw_events *cpuc, struct perf_event *event)
{
	u64 bit = BIT_ULL(event->hw.idx);
	int was_enabled;

	guard(irqsave)();

	/* In the PMU's interrupt the counters stand still, and this has not drained. */
	was_enabled = __intel_pmu_quiesce();
	if (!was_enabled)
		intel_pebs_drain(NULL);

	/* Its last record may have been its limit, and then the drain has done the rest. */
	if (pebs_enabled_counters(cpuc) & bit)
		pebs_counter_revive(event, false);
	if (cpuc->pebs_enabled & bit)
		pebs_counter_settle(event);

	__intel_pmu_resume(was_enabled);
}

/**
 * intel_pebs_stop - deliver the records of an event that is being stopped, and count them
 * @event: a precise event, whose bit is still in cpuc->pebs_enabled
 *
 * Without that bit its records would be nobody's. And the core starts a throttled
 * event again without a reload, so its counter must not be left silent.
 */
void intel_pebs_stop(struct perf_event *event)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	/* The drain has claimed its records, and goes on charging them to it. */
	if (READ_ONCE(cpuc->pebs_draining))
		return;

	if (unlikely(cpuc->enabled || in_nmi()))
		stop_with_records(cpuc, event);
	else
		pebs_counter_settle(event);
}
