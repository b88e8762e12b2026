// SPDX-License-Identifier: GPL-2.0
/*
 * The staged writer. Captures wait, in the order of their records, until they
 * fill a chunk; one reservation in the ring then takes them all, and each is
 * laid out in place from its event's template.
 *
 * The ring ends up with the very bytes that perf_output_sample() would have
 * put there. Runs in NMI: nothing here locks or allocates.
 */
#include <linux/circ_buf.h>

#include "capture.h"
#include "internal.h"

/* Most of these can be set after the event is opened, so ask at each drain. */
static bool only_writes_to_ring(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return is_default_overflow_handler(event) && !READ_ONCE(event->prog) &&
	       !atomic_read(&event->event_limit) && !READ_ONCE(event->pending_disable) &&
	       !*perf_event_fasync(event) && !attr->sigtrap && !attr->aux_pause &&
	       !attr->aux_resume;
}

/**
 * perf_batch_open - prepare for an event's first capture in a drain
 * @batch: the drain
 * @precise: the event
 * @has_time: whether the driver will give each capture its local_clock() time
 */
void perf_batch_open(struct perf_batch *batch, struct perf_precise *precise, bool has_time)
{
	struct perf_sample_data *scratch = &perf_batch_next(batch)->data;
	struct perf_event *event = precise->event;
	u64 type = event->attr.sample_type;

	precise->rb = perf_event_ring(event);
	precise->staged = precise->layout.nr && precise->rb && only_writes_to_ring(event);
	precise->divert = precise->staged ? precise->special : UINT_MAX;
	precise->fill = 0;

	if (has_time && !event->attr.use_clockid)
		type &= ~(u64)PERF_SAMPLE_TIME;
	__perf_event_header__init_id(scratch, event, precise->staged ? type :
						     type & PERF_SAMPLE_TIME);
	precise->pid = scratch->tid_entry.pid;
	precise->tid = scratch->tid_entry.tid;

	if (type & PERF_SAMPLE_TIME) {
		precise->fill |= PERF_FILL_TIME;
		precise->time = scratch->time;
	}
	if (type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
		    PERF_SAMPLE_CPU)) {
		precise->fill |= PERF_FILL_IDS;
		precise->id = scratch->id;
		precise->cpu = scratch->cpu_entry.cpu;
	}
	if (event->regs_plans)
		precise->fill |= PERF_FILL_ABI;
	if (perf_capture_wants_regs(precise))
		precise->user_abi = perf_reg_abi(current);
}

/* How many bytes of @event's records the ring would take now; a failed try would count as lost. */
unsigned long perf_ring_room(struct perf_buffer *rb, struct perf_event *event)
{
	unsigned long room, head, tail, notice;

	if (rb->paused)
		return 0;
	if (rb->overwrite)
		return perf_data_size(rb);

	head = local_read(&rb->head);
	tail = READ_ONCE(rb->user_page->data_tail);
	if (is_write_backward(event))
		swap(head, tail);
	room = CIRC_SPACE(head, tail, perf_data_size(rb));
	if (likely(!local_read(&rb->lost)))
		return room;

	/* A PERF_RECORD_LOST goes first: a header, an id and a count. */
	notice = 3 * sizeof(u64) + (event->attr.sample_id_all ? event->id_header_size : 0);
	return room - min(room, notice);
}

void perf_batch_start_chunk(struct perf_batch *batch, struct perf_buffer *rb)
{
	if (batch->first != batch->next)
		perf_batch_flush(batch);

	/*
	 * A reservation advances the wakeup by one watermark at most, and one in
	 * an overwrite ring is not checked against the ring's size.
	 */
	batch->chunk = min3(PAGE_SIZE, (unsigned long)rb->watermark, perf_data_size(rb) / 2);
	batch->room = batch->chunk;
	batch->rb = rb;
}

static __always_inline void gather4(u64 *to, const void *base, const u16 *from, long i)
{
	to[i + 0] = *(const u64 *)(base + from[i + 0]);
	to[i + 1] = *(const u64 *)(base + from[i + 1]);
	to[i + 2] = *(const u64 *)(base + from[i + 2]);
	to[i + 3] = *(const u64 *)(base + from[i + 3]);
}

static __always_inline void gather(u64 *to, const void *base, const u16 *from, long nr)
{
	if (unlikely(nr < 4)) {
		while (nr--)
			to[nr] = *(const u64 *)(base + from[nr]);
		return;
	}

	/* Letting the last group overlap the one before is cheaper than a loop for the rest. */
	for (long i = nr - 4; i > 0; i -= 4)
		gather4(to, base, from, i);
	gather4(to, base, from, 0);
}

static noinline void lay_out_ext_regs(u64 *to, const struct perf_capture *capture)
{
	const struct perf_layout *layout = &capture->precise->layout;
	const u64 *values = perf_arch_ext_regs(&capture->hw);

	if (values)
		gather(to + layout->nr, values, layout->from + layout->nr, layout->nr_ext);
	else
		memset(to + layout->nr, 0, layout->nr_ext * sizeof(u64));
}

static __always_inline void lay_out(u64 *to, const struct perf_capture *capture)
{
	const struct perf_layout *layout = &capture->precise->layout;

	gather(to, capture, layout->from, layout->nr);
	if (layout->nr_ext)
		lay_out_ext_regs(to, capture);
}

static noinline void write_across_pages(struct perf_output_handle *handle,
					const struct perf_capture *capture)
{
	u64 words[PERF_LAYOUT_WORDS + PERF_LAYOUT_EXT_WORDS];

	lay_out(words, capture);
	perf_output_copy(handle, words, capture->header.size);
}

/* Write the captures from @capture to @end, @size bytes in all, or else none. */
static bool write_chunk(struct perf_capture *capture, struct perf_capture *end, unsigned int size)
{
	struct perf_output_handle handle;
	/* A pending PERF_RECORD_LOST is built in this, and would spoil a capture's time. */
	struct perf_sample_data scratch;

	scratch.sample_flags = 0;
	if (perf_output_begin_forward(&handle, &scratch, capture->precise->event, size))
		return false;

	do {
		struct perf_precise *precise = capture->precise;
		u64 *to = handle.addr;

		size = capture->header.size;
		if (likely(size < handle.size)) {
			handle.addr += size;
			handle.size -= size;
			lay_out(to, capture);
		} else {
			write_across_pages(&handle, capture);
		}

		perf_ledger_deliver(precise, capture->header.misc);
		if (precise->event->attr.wakeup_events)
			perf_output_count_sample(&handle, precise->event);
	} while (++capture != end);

	perf_output_end(&handle);
	return true;
}

/* Write the staged captures, of which there is at least one. */
void perf_batch_flush(struct perf_batch *batch)
{
	struct perf_capture *capture = batch->first, *end = batch->next;
	unsigned int size = batch->chunk - batch->room;

	batch->first = end;
	batch->room = batch->chunk;

	if (capture + 1 == end || size <= perf_ring_room(batch->rb, capture->precise->event)) {
		if (write_chunk(capture, end, size))
			return;
		/* The ring has counted one loss, so let that be this sample. */
		perf_capture_lose(capture++->precise, PERF_LOST_RING_FULL);
	}

	/* Fill what room there is, and have the ring count each of the rest. */
	for (; capture != end; capture++) {
		if (!write_chunk(capture, capture + 1, capture->header.size))
			perf_capture_lose(capture->precise, PERF_LOST_RING_FULL);
	}
}
