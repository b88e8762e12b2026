// SPDX-License-Identifier: GPL-2.0
/*
 * A ring that several CPUs may write to.
 *
 * A ring's head and its count of nested writers are safe against interrupts on
 * one CPU, and no more. That suffices for the ring of a CPU, and for that of a
 * task, which runs in one place at a time. But an inherited event that is bound
 * to no CPU can be redirected to its task's ring, and its children then write
 * there from wherever they run.
 *
 * So such a ring has an owner for the length of each record. A writer may be in
 * NMI and cannot wait: if another CPU owns the ring, its record counts as lost.
 */
#include <linux/perf_event.h>
#include <linux/rcupdate.h>

#include "internal.h"

/**
 * perf_ring_expect - get a ring ready for an event that is being redirected to it
 * @rb: the ring
 * @event: the event, not yet attached
 *
 * May sleep.
 */
void perf_ring_expect(struct perf_buffer *rb, struct perf_event *event)
{
	if (event->cpu != -1 || !event->attr.inherit)
		return;

	WRITE_ONCE(rb->takes_turns, true);
	/* A record that was begun without a turn is inside an RCU read section. */
	synchronize_rcu();
}

/**
 * perf_ring_take_turn - become the CPU that writes to a ring
 * @handle: with the ring, and with no flags
 *
 * Runs in NMI: never waits, and allocates nothing.
 *
 * Return: true if the record may be written. perf_ring_end_turn() must follow
 * if @handle->has_turn is set, which it is not if this CPU was writing already.
 */
bool perf_ring_take_turn(struct perf_output_handle *handle)
{
	struct perf_buffer *rb = handle->rb;
	int self = get_cpu() + 1;
	/* Pairs with the release in perf_ring_end_turn(). */
	int writer = atomic_cmpxchg_acquire(&rb->writer, 0, self);

	if (!writer) {
		handle->has_turn = 1;
		/* Only the owner may touch the count that PERF_RECORD_LOST is made of. */
		local_add(atomic_xchg(&rb->turned_away, 0), &rb->lost);
		return true;
	}

	put_cpu();
	if (writer != self)
		atomic_inc(&rb->turned_away);
	return writer == self;
}

/**
 * perf_ring_end_turn - let other CPUs write again
 * @handle: of a record that has been published, or given up
 */
void perf_ring_end_turn(struct perf_output_handle *handle)
{
	/* The next owner must find the head and the nesting as this one leaves them. */
	atomic_set_release(&handle->rb->writer, 0);
	put_cpu();
}
