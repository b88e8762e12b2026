// SPDX-License-Identifier: GPL-2.0
/*
 * The core's way to have the records that wait in a PMU's buffer delivered.
 *
 * All but perf_capture_sync() can run in NMI, and neither locks nor allocates.
 */
#include <linux/smp.h>

#include "capture.h"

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
