// SPDX-License-Identifier: GPL-2.0
/*
 * A PEBS event's policy: what is captured for it, whether its records may wait
 * in the buffer, and what period the hardware may reload.
 */
#include "../../perf_event.h"
#include "../../precise.h"
#include "pebs.h"

/* Fields that a record lacks, and that will have changed by the time it is drained */
static unsigned long sample_type_blockers(struct perf_event *event)
{
	static const u64 named[PERF_BLOCKER_MAX] = {
		[PERF_BLOCKER_CALLCHAIN]	= PERF_SAMPLE_CALLCHAIN,
		[PERF_BLOCKER_READ]		= PERF_SAMPLE_READ,
		[PERF_BLOCKER_USER_STACK]	= PERF_SAMPLE_STACK_USER,
		[PERF_BLOCKER_PMI_REGS]		= PERF_SAMPLE_REGS_PMI,
		[PERF_BLOCKER_TIME]		= PERF_SAMPLE_TIME,
		[PERF_BLOCKER_REGISTERS]	= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR,
	};
	u64 allowed = x86_pmu.large_pebs_flags, left;
	unsigned long blockers = 0;

	/* These come from the page tables, which do not wait for a drain. */
	if (pebs_drained_by_us(event))
		allowed &= ~(u64)(PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CODE_PAGE_SIZE);

	left = event->attr.sample_type & ~allowed;
	for (int i = 0; i < PERF_BLOCKER_MAX; i++) {
		if (left & named[i])
			blockers |= BIT(i);
		left &= ~named[i];
	}

	return left ? blockers | BIT(PERF_BLOCKER_SAMPLE_TYPE) : blockers;
}

static bool regs_need_interrupt(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	u64 known = PEBS_GP_REGS;

	if (pebs_drained_by_us(event))
		known |= X86_DERIVED_REGS | PERF_REG_EXTENDED_MASK;

	if (attr->sample_type & PERF_SAMPLE_REGS_INTR && attr->sample_regs_intr & ~known)
		return true;

	/* A record written in the kernel does not have the user's registers. */
	return attr->sample_type & PERF_SAMPLE_REGS_USER &&
	       (attr->sample_regs_user & ~known || !attr->exclude_kernel);
}

static unsigned long batching_blockers(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	unsigned long blockers = sample_type_blockers(event);

	if (regs_need_interrupt(event))
		blockers |= BIT(PERF_BLOCKER_REGISTERS);
	if (attr->sample_type & PERF_SAMPLE_TIME && attr->use_clockid)
		blockers |= BIT(PERF_BLOCKER_CLOCKID);
	if (attr->wakeup_events && !attr->watermark)
		blockers |= BIT(PERF_BLOCKER_WAKEUP_EVENTS);

	if (!pebs_drained_by_us(event))
		return attr->freq ? blockers | BIT(PERF_BLOCKER_FREQUENCY) : blockers;

	if (attr->sigtrap)
		blockers |= BIT(PERF_BLOCKER_SIGTRAP);
	/* The exact ip is worked out from the branches just before the interrupt. */
	if (attr->precise_ip > 1 && x86_pmu.intel_cap.pebs_format < 2 &&
	    x86_pmu.intel_cap.pebs_trap)
		blockers |= BIT(PERF_BLOCKER_HARDWARE);

	return blockers;
}

static u64 captured_regs(struct perf_event *event)
{
	u64 regs = intel_pebs_captured_regs(), cfg = intel_pebs_data_cfg(event);

	if (x86_pmu.intel_cap.pebs_baseline && !(cfg & PEBS_DATACFG_GP))
		regs &= ~PEBS_GP_REGS | BIT_ULL(PERF_REG_X86_IP);
	if (!(cfg & PEBS_DATACFG_XMMS))
		regs &= ~PERF_REG_EXTENDED_MASK;

	return regs;
}

static int attach(struct perf_event *event, unsigned long blockers)
{
	struct perf_capture_source source = {
		.name		= "pebs",
		.regs		= captured_regs(event),
		.blockers	= blockers,
		.exact		= x86_pmu_max_precise() > 1,
		.release	= pebs_put_cpu_state,
	};
	int err;

	source.gprs = source.regs & BIT_ULL(PERF_REG_X86_AX);
	if (intel_pebs_data_cfg(event) & PEBS_DATACFG_MEMINFO)
		source.driver |= PEBS_WANT_MEM;

	err = pebs_get_cpu_state();
	if (err)
		return err;

	err = perf_capture_attach(event, &source);
	if (err)
		pebs_put_cpu_state();
	return err;
}

/**
 * intel_pebs_event_init - decide how a new precise event will use PEBS
 * @event: the event
 *
 * Return: 0 or -ENOMEM.
 */
int intel_pebs_event_init(struct perf_event *event)
{
	unsigned long blockers = batching_blockers(event);

	if (!blockers) {
		event->hw.flags |= PERF_X86_EVENT_LARGE_PEBS;
		event->attach_state |= PERF_ATTACH_SCHED_CB;
	}

	/* In frequency mode, an event that interrupts for each record retunes for each too. */
	if (event->attr.freq ? !blockers : !(blockers & BIT(PERF_BLOCKER_WAKEUP_EVENTS)))
		event->hw.flags |= PERF_X86_EVENT_AUTO_RELOAD;

	/* Its records go to the trace, and never pass through the buffer. */
	if (event->attr.aux_output)
		return 0;

	return attach(event, blockers);
}

/**
 * intel_pebs_start - see that a counter that reloads itself has a period to run
 * @event: a precise event that is being started; may be called in NMI
 */
void intel_pebs_start(struct perf_event *event)
{
	struct hw_perf_event *hwc = &event->hw;
	s64 period;

	if (!(hwc->flags & PERF_X86_EVENT_AUTO_RELOAD))
		return;

	/* A stop disarms a counter that has overflowed, and it would now never reload. */
	if (local64_read(&hwc->period_left) <= 0)
		static_call(x86_pmu_set_period)(event);

	if (!event->attr.freq)
		return;

	/* A fixed period was checked when it was set, but this one the core made up. */
	period = clamp_t(u64, hwc->sample_period, 2, x86_pmu.max_period);
	if (x86_pmu.limit_period)
		x86_pmu.limit_period(event, &period);
	hwc->sample_period = period;

	perf_capture_started(event->precise);
}
