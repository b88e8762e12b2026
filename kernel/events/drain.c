// SPDX-License-Identifier: GPL-2.0
/*
 * The core's way to have the records that wait in a PMU's buffer delivered.
 *
 * All but perf_capture_sync() can run in NMI, and neither locks nor allocates.
 */
#include <linux/smp.h>

#include "capture.h"

static DEFINE_PER_CPU(void (*)(bool resize), capture_drain);

/**
 * perf_capture_set_drain - say that records may wait on this CPU
 * @drain: delivers them; with resize, it then asks perf_capture_batch_limit()
 *	again. It is called with interrupts off, also when there are no events.
 *	Most calls come at a task switch and find no record, so without resize
 *	it must see that before it touches the PMU.
 */
void perf_capture_set_drain(void (*drain)(bool resize))
{
	this_cpu_write(capture_drain, drain);
}

static __always_inline void drain_here(bool resize)
{
	void (*drain)(bool resize);

	guard(irqsave)();

	drain = this_cpu_read(capture_drain);
	if (drain)
		drain(resize);
}

/**
 * perf_capture_drain - deliver the records that wait on this CPU
 *
 * A record names neither its task nor its address space, so call this before
 * either changes. Disabling the PMU has the same effect, which covers every
 * change to an event.
 */
void perf_capture_drain(void)
{
	drain_here(false);
}

static void drain_remote(void *unused)
{
	drain_here(true);
}

/* Drain where @event's ring is written, and have the size of its batches worked out again. */
void perf_capture_sync(struct perf_event *event)
{
	int cpu = event->attr.inherit && event->cpu >= 0 ? event->cpu : READ_ONCE(event->oncpu);

	/* An event that moves meanwhile is drained as it leaves, and sized as it arrives. */
	if (event->precise && !event->precise->source.blockers && cpu >= 0)
		smp_call_function_single(cpu, drain_remote, NULL, 1);
}
