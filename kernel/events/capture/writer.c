// SPDX-License-Identifier: GPL-2.0
/*
 * The staged writer. Captures wait, in the order of their records, until they
 * fill the driver's array. One reservation in the ring then takes a chunk of
 * them, usually all, and each is laid out in place from its event's template.
 *
 * In a struct perf_batch, the captures that wait lie from ->first to ->next,
 * in the driver's array from ->stage to ->end:
 *
 *	stage           first            next            end
 *	  |   written     |    waiting     |     free      |
 *
 * Their samples will take ->size bytes. Unless ->several_rings, all go to ->rb.
 * ->counts_samples says that some event's reader is woken after a number of samples.
 *
 * The ring ends up with the very bytes that perf_output_sample() would have
 * put there. Runs in NMI: nothing here locks or allocates.
 */
#include "internal.h"

static __always_inline void copy_word(u64 *to, const void *base, const u16 *from, long i)
{
	to[i] = *(const u64 *)(base + from[i]);
}

/*
 * A loop's own instructions cost nearly as much as copying a word, so it copies
 * four at a turn, which on Ice Lake takes a third less time. The odd ones go
 * first, from the end.
 */
static __always_inline void gather(u64 *to, const void *base, const u16 *from, long nr)
{
	if (nr & 1)
		copy_word(to, base, from, --nr);
	if (nr & 2) {
		nr -= 2;
		copy_word(to, base, from, nr + 1);
		copy_word(to, base, from, nr);
	}
	while (nr) {
		copy_word(to, base, from, --nr);
		copy_word(to, base, from, --nr);
		copy_word(to, base, from, --nr);
		copy_word(to, base, from, --nr);
	}
}

/* Write a sample from @to up to @end, which is its end or the start of its tail. */
static __always_inline void lay_out(u64 *to, void *end, const struct perf_capture *capture,
				    const struct perf_template *template)
{
	const u16 *from = template->from;
	const u8 *span = template->spans;
	unsigned long nr = span[0];

	do {
		gather(to, capture, from, nr);
		if (!template->uses_record)
			return;
		to += nr;
		from += nr;

		nr = span[1];
		gather(to, capture->record, from, nr);
		to += nr;
		from += nr;

		span += 2;
		nr = span[0];
	} while (nr);

	if (to != end)
		memcpy(to, capture->record + template->tail_from, template->tail_size);
}

static noinline void write_across_pages(struct perf_output_handle *handle,
					const struct perf_capture *capture)
{
	const struct perf_template *template = &perf_lane_owner(capture->lane)->template;
	u64 words[PERF_TEMPLATE_WORDS] __uninitialized;
	unsigned int size = capture->header.size - template->tail_size;

	lay_out(words, (void *)words + size, capture, template);
	perf_output_copy(handle, words, size);
	if (template->tail_size)
		perf_output_copy(handle, capture->record + template->tail_from,
				 template->tail_size);
}

/* Write the captures from @first to @end, @size bytes in all, or else none. */
static bool write_chunk(struct perf_batch *batch, struct perf_capture *first,
			struct perf_capture *end, unsigned int size)
{
	struct perf_capture *capture = first;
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
	if (perf_output_begin_in(&handle, &scratch, first->lane->event, first->lane->rb, size))
		return false;

	to = handle.addr;
	page_end = to + handle.size;
	do {
		struct perf_precise *precise = perf_lane_owner(capture->lane);
		void *next = to + capture->header.size;

		if (likely(next < page_end)) {
			lay_out(to, next, capture, &precise->template);
			to = next;
		} else {
			handle.addr = to;
			handle.size = page_end - to;
			write_across_pages(&handle, capture);
			to = handle.addr;
			page_end = to + handle.size;
		}

		perf_ledger_deliver(precise, capture->header.misc);
	} while (++capture != end);

	if (unlikely(batch->counts_samples)) {
		for (capture = first; capture != end; capture++)
			perf_output_count_sample(&handle, capture->lane->event);
	}

	perf_output_end(&handle);
	return true;
}

static void write_one(struct perf_batch *batch, struct perf_capture *capture)
{
	if (!write_chunk(batch, capture, capture + 1, capture->header.size))
		perf_capture_lose(capture->lane->event, PERF_LOST_RING_FULL);
}

static void write_or_lose(struct perf_batch *batch, struct perf_capture *capture,
			  struct perf_capture *end, unsigned int size)
{
	/* A reservation that fails counts as one loss, however many samples it was for. */
	if (perf_output_fits(capture->lane->rb, capture->lane->event, size)) {
		if (write_chunk(batch, capture, end, size))
			return;
		/* The ring has counted one loss, so let that be this sample. */
		perf_capture_lose(capture++->lane->event, PERF_LOST_RING_FULL);
	}

	/* Fill what room there is, and have the ring count each of the rest. */
	for (; capture != end; capture++)
		write_one(batch, capture);
}

/* A chunk ends where the ring changes, or before it is more than one reservation may take. */
static noinline void write_chunks(struct perf_batch *batch, struct perf_capture *capture,
				  struct perf_capture *end, unsigned int all)
{
	if (!batch->several_rings && all <= perf_output_max_size(batch->rb)) {
		write_or_lose(batch, capture, end, all);
		return;
	}

	while (capture != end) {
		struct perf_capture *first = capture;
		struct perf_buffer *rb = first->lane->rb;
		unsigned int most = perf_output_max_size(rb), size = 0;

		do {
			size += capture++->header.size;
		} while (capture != end && capture->lane->rb == rb &&
			 size + capture->header.size <= most);
		write_or_lose(batch, first, capture, size);
	}
}

/* Write the staged captures, of which there is at least one. */
void __perf_batch_write(struct perf_batch *batch)
{
	struct perf_capture *first = batch->first, *end = batch->next;
	unsigned int size = batch->size;

	batch->first = end;
	batch->size = 0;

	if (first + 1 == end)
		write_one(batch, first);
	else
		write_chunks(batch, first, end, size);
}
