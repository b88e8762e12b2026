// SPDX-License-Identifier: GPL-2.0
/* A precise event's mmap page. Runs in NMI, and neither locks nor allocates. */
#include "internal.h"
#include "../internal.h"

/**
 * perf_capture_update_userpage - publish an event's count after its counter was rewritten
 * @event: any event
 *
 * A drain or a new period changes neither the counter's index nor the times in
 * the mmap page, from which a reader works out the present ones. Refreshing them
 * would cost as much as writing a sample. Starting, moving or removing an event
 * does change them, and ends with perf_event_update_userpage().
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
	if (!event->precise || !page->cap_user_time) {
		perf_event_update_userpage(event);
		return;
	}

	page->lock++;
	/* The reader is on this CPU, and checks the lock before and after. */
	barrier();
	perf_event_publish_count(event, page);
	barrier();
	page->lock++;
}
