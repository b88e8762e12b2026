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
 * @has_time: whether the driver will give each capture its local_clock() time;
 *	if not, the event's clock is read for each
 * @map: where registers stand in its records, or NULL
 */
void perf_batch_open(struct perf_batch *batch, struct perf_precise *precise, bool has_time,
		     const struct perf_record_map *map)
{
	struct perf_sample_data *shared = &perf_batch_next(batch)->data;
	struct perf_event *event = precise->event;
	u64 type = event->attr.sample_type;
	unsigned int fill = 0;
	int size;

	if (map && unlikely(map->key != precise->layout.key))
		perf_layout_init(&precise->layout, event, map);
	size = precise->layout.header.size;

	precise->rb = perf_event_ring(event);
	/* The template has room for every register set, so a sample that lacks one does not fit. */
	precise->staged = size && precise->rb && only_writes_to_ring(event) &&
			  (!precise->borrowed || perf_batch_lends_regs(batch, event));
	precise->divert = precise->special;
	if (type & PERF_SAMPLE_TIME && (!has_time || event->attr.use_clockid))
		fill |= PERF_FILL_TIME;
	if (!precise->staged) {
		precise->divert = UINT_MAX;
		type = 0;
	} else if (size > batch->largest) {
		/* Have the next capture start a chunk that allows for this size. */
		batch->largest = size;
		batch->rb = NULL;
	}

	__perf_event_header__init_id(shared, event, type & ~(u64)PERF_SAMPLE_TIME);
	precise->tid = shared->tid_entry;

	if (type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
		    PERF_SAMPLE_CPU)) {
		fill |= PERF_FILL_IDS;
		precise->id = shared->id;
		precise->cpu = shared->cpu_entry;
	}
	if (event->regs_plans)
		fill |= PERF_FILL_ABI;
	precise->fill = fill;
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
	batch->chunk -= batch->largest;
	batch->room = batch->chunk;
	batch->rb = rb;
}

static __always_inline void copy_word(u64 *to, const void *base, const u16 *from, long i)
{
	to[i] = *(const u64 *)(base + from[i]);
}

/*
 * A loop's own instructions would be half of a sample's cost, so jump into a
 * straight line that is as long as a set of general registers.
 */
static __always_inline void gather(u64 *to, const void *base, const u16 *from, unsigned long nr)
{
	switch (nr) {
	default:
		while (nr > 20)
			copy_word(to, base, from, --nr);
		fallthrough;
	case 20:
		copy_word(to, base, from, 19);
		fallthrough;
	case 19:
		copy_word(to, base, from, 18);
		fallthrough;
	case 18:
		copy_word(to, base, from, 17);
		fallthrough;
	case 17:
		copy_word(to, base, from, 16);
		fallthrough;
	case 16:
		copy_word(to, base, from, 15);
		fallthrough;
	case 15:
		copy_word(to, base, from, 14);
		fallthrough;
	case 14:
		copy_word(to, base, from, 13);
		fallthrough;
	case 13:
		copy_word(to, base, from, 12);
		fallthrough;
	case 12:
		copy_word(to, base, from, 11);
		fallthrough;
	case 11:
		copy_word(to, base, from, 10);
		fallthrough;
	case 10:
		copy_word(to, base, from, 9);
		fallthrough;
	case 9:
		copy_word(to, base, from, 8);
		fallthrough;
	case 8:
		copy_word(to, base, from, 7);
		fallthrough;
	case 7:
		copy_word(to, base, from, 6);
		fallthrough;
	case 6:
		copy_word(to, base, from, 5);
		fallthrough;
	case 5:
		copy_word(to, base, from, 4);
		fallthrough;
	case 4:
		copy_word(to, base, from, 3);
		fallthrough;
	case 3:
		copy_word(to, base, from, 2);
		fallthrough;
	case 2:
		copy_word(to, base, from, 1);
		fallthrough;
	case 1:
		copy_word(to, base, from, 0);
	}
}

static __always_inline void lay_out(u64 *to, const struct perf_capture *capture,
				    const struct perf_layout *layout)
{
	const u16 *from = layout->from;
	const u8 *span = layout->spans;
	unsigned long nr = span[0];

	do {
		gather(to, capture, from, nr);
		if (!span[1])
			return;
		to += nr;
		from += nr;

		nr = span[1];
		gather(to, capture->record, from, nr);
		if (likely(!span[2]))
			return;
		to += nr;
		from += nr;

		span += 2;
		nr = span[0];
	} while (true);
}

static noinline void write_across_pages(struct perf_output_handle *handle,
					const struct perf_capture *capture)
{
	u64 words[PERF_LAYOUT_WORDS] __uninitialized;

	lay_out(words, capture, &capture->precise->layout);
	perf_output_copy(handle, words, capture->header.size);
}

/* Write the captures from @capture to @end, @size bytes in all, or else none. */
static bool write_chunk(struct perf_capture *capture, struct perf_capture *end, unsigned int size)
{
	/* A pending PERF_RECORD_LOST is built in this, and would spoil a capture's time. */
	struct perf_sample_data scratch __uninitialized;
	struct perf_output_handle handle __uninitialized;
	void *to, *page_end;

	/*
	 * Another CPU may have redirected the first capture's event since the
	 * drain began. The chunk holds other events' samples too, and was sized
	 * for the ring that they shared then, so that is where it goes.
	 */
	scratch.sample_flags = 0;
	if (perf_output_begin_in(&handle, &scratch, capture->precise->event, capture->precise->rb,
				 size))
		return false;

	to = handle.addr;
	page_end = to + handle.size;
	do {
		struct perf_precise *precise = capture->precise;
		void *next = to + capture->header.size;

		if (likely(next < page_end)) {
			lay_out(to, capture, &precise->layout);
			to = next;
		} else {
			handle.addr = to;
			handle.size = page_end - to;
			write_across_pages(&handle, capture);
			to = handle.addr;
			page_end = to + handle.size;
		}

		perf_ledger_deliver(precise, capture->header.misc);
		if (unlikely(precise->counts_samples))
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

	if (capture + 1 == end ||
	    size <= perf_ring_room(capture->precise->rb, capture->precise->event)) {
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
