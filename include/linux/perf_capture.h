/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The contract between precise PMUs and the perf core.
 *
 * A driver says what the hardware captured. The core decides what the user may
 * see of it, what is dropped and counted, and how the rest is written:
 *
 *	perf_batch_begin()
 *	for each record, and each event that it names:
 *		perf_batch_open()	on the event's first record
 *		fill in perf_batch_next()
 *		perf_capture_can_stage() ? perf_batch_add() : perf_capture_deliver()
 *	perf_batch_end()
 *	for each event that was opened:
 *		perf_capture_account()
 *
 * All of that runs with interrupts off, usually in NMI. None of it takes a
 * lock or allocates. The driver must not nest two batches that share an event.
 */
#ifndef _LINUX_PERF_CAPTURE_H
#define _LINUX_PERF_CAPTURE_H

#include <linux/perf_event.h>

#ifdef CONFIG_PERF_CAPTURE

/* struct perf_arch_regs, which starts with "struct pt_regs regs" */
#include <asm/perf_capture.h>

/* What a driver says about a capture; exactly one of the first two is set. */
#define PERF_CAPTURE_KERNEL		PERF_RECORD_MISC_KERNEL
#define PERF_CAPTURE_USER		PERF_RECORD_MISC_USER
/* The ip is a guest's. */
#define PERF_CAPTURE_GUEST		BIT(2)
/* The instruction entered the kernel, and the registers are those after it. */
#define PERF_CAPTURE_KERNEL_REGS	BIT(3)
#define PERF_CAPTURE_KERNEL_ADDR	BIT(4)
/* This record raised the batch's interrupt. */
#define PERF_CAPTURE_RAISED_IRQ		BIT(5)
/* The ip and the mode are the interrupt's; the rest is of an op that may be the kernel's. */
#define PERF_CAPTURE_MAYBE_KERNEL	BIT(6)
#define PERF_CAPTURE_INEXACT		PERF_RECORD_MISC_EXACT_IP

/* The sample types for which a driver must give a data address */
#define PERF_CAPTURE_ADDR_TYPE \
	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)

/* Why the hardware interrupts for each of an event's records */
enum perf_batch_blocker {
	PERF_BLOCKER_HARDWARE,
	PERF_BLOCKER_CALLCHAIN,
	PERF_BLOCKER_READ,
	PERF_BLOCKER_USER_STACK,
	PERF_BLOCKER_PMI_REGS,
	PERF_BLOCKER_WAKEUP_EVENTS,
	PERF_BLOCKER_CLOCKID,
	PERF_BLOCKER_TIME,
	PERF_BLOCKER_REGISTERS,
	PERF_BLOCKER_SAMPLE_TYPE,
	PERF_BLOCKER_FREQUENCY,
	PERF_BLOCKER_SIGTRAP,
	PERF_BLOCKER_SIGIO,
	PERF_BLOCKER_BPF,
	PERF_BLOCKER_OTHER_EVENT,
	PERF_BLOCKER_MAX,
};

/**
 * struct perf_capture_source - what a PMU's hardware will capture for one event
 * @name: shown in fdinfo
 * @regs: the registers, as a mask of perf's ids
 * @derived: further registers, which the driver works out from those
 * @blockers: bits of enum perf_batch_blocker; 0 if the event batches
 * @exact: whether the event's ip is ever exact
 * @release: called when the event is freed; may sleep, and may be NULL
 * @driver: the driver's own
 */
struct perf_capture_source {
	const char	*name;
	u64		regs;
	u64		derived;
	unsigned long	blockers;
	bool		exact;
	void		(*release)(void);
	unsigned int	driver;
};

/**
 * struct perf_capture - what the hardware captured at one instant, for one event
 * @data: the driver sets ->ip and ->period, and each of ->addr, ->weight,
 *	->data_src and ->txn that the event asks for; ->time too, if it promised
 *	that to perf_batch_open(). Before perf_capture_deliver() it also calls
 *	perf_sample_data_init(), and adds raw data, branches and a physical
 *	address in the usual way.
 * @hw: the registers. perf_capture_deliver() needs all of them, and
 *	perf_batch_add() those that the event asks for and that are not in @record.
 * @record: the hardware's record, if the driver gave a struct perf_record_map;
 *	it is read as late as perf_batch_end()
 * @header: the core's
 * @abi: the core's
 * @precise: the core's
 */
struct perf_capture {
	struct perf_sample_data		data;
	struct perf_arch_regs		hw;
	const void			*record;
	struct perf_event_header	header;
	u64				abi;
	struct perf_precise		*precise;
};

/**
 * struct perf_record_map - the registers that can be copied straight from a record
 * @key: not 0; two maps with one key are equal
 * @known: a mask of perf's register ids
 * @word: for each of those, the 64-bit word of the record that holds it
 */
struct perf_record_map {
	u64	key;
	u64	known;
	u8	word[64];
};

/* The header, twelve other fields, and two register sets with their ABI words */
#define PERF_LAYOUT_WORDS	(13 + 33 + 65)
#define PERF_LAYOUT_SPANS	12

/**
 * struct perf_layout - the template from which an event's samples are written
 * @header: of an exact sample, without its mode; its size is 0 if there is no template
 * @key: of the struct perf_record_map that it was made for, or 0
 * @uses_hw: whether some register comes from perf_capture::hw
 * @spans: the lengths of the runs of words that come from the capture and from its
 *	record by turns, up to a 0
 * @from: for each word, its byte offset there
 */
struct perf_layout {
	struct perf_event_header	header;
	u64				key;
	bool				uses_hw;
	u8				spans[PERF_LAYOUT_SPANS + 1];
	u16				from[PERF_LAYOUT_WORDS];
};

/**
 * struct perf_ledger - what became of an event's records
 * @delivered: samples written to the ring or given to a handler, inexact and exact
 * @lost: the others, by reason
 * @skipped: periods that went by without the hardware making a record
 * @buffer_full: how often that was because its buffer had no room
 */
struct perf_ledger {
	local64_t	delivered[2];
	local64_t	lost[PERF_LOST_MAX];
	local64_t	skipped;
	local64_t	buffer_full;
};

/* What perf_batch_add() must put in a capture */
#define PERF_FILL_IDS	BIT(0)
#define PERF_FILL_TIME	BIT(1)
#define PERF_FILL_ABI	BIT(2)

/**
 * struct perf_precise - the core's state for an event with a precise source
 * @event: the event
 * @source: as the driver declared it
 * @divert: flags that keep a capture from being staged in this batch
 * @fill: PERF_FILL_* for this batch
 * @staged: whether this batch may use the staged writer
 * @rb: where it would write
 * @counts_samples: whether the ring must count them, for attr.wakeup_events
 * @tid: this and the next three are the fields that a whole batch shares
 * @cpu: see @tid
 * @id: see @tid
 * @user_abi: see @tid
 * @special: flags that always keep a capture from being staged
 * @borrowed: the PERF_SAMPLE_REGS_* sets that have registers which the hardware
 *	does not capture, and which must be the interrupt's
 * @layout: the template
 * @ledger: this event's own records
 * @departed: those of children that are gone; under child_mutex
 * @reported: losses that PERF_RECORD_LOST_SAMPLES has told of
 * @unreported: whether there are others to tell of
 * @held_back: the blockers that have arisen, at some time, since it was opened
 * @unsampled: events that no record stands for, and that are not yet a whole period
 * @debt: records that elapsed time has not yet paid for
 * @paid_until: the time that has been set against @debt
 * @tick: the CPU and its tick, when @debt was last looked at
 * @interrupts: how many have brought records since @tick changed
 * @tune: in frequency mode, what has been seen since the period was last chosen:
 *	the ->count then, and the ->records and the time that the event ->ran since.
 *	The time after it was last ->started is not in that yet. The period has
 *	->settled if the last choice was no great change.
 *
 * Drivers read only @event, @source, @staged, @user_abi and @layout.uses_hw.
 */
struct perf_precise {
	struct perf_event		*event;
	struct perf_capture_source	source;

	unsigned int			divert;
	unsigned int			fill;
	bool				staged;
	struct perf_buffer		*rb;
	bool				counts_samples;

	typeof(((struct perf_sample_data *)0)->tid_entry) tid;
	typeof(((struct perf_sample_data *)0)->cpu_entry) cpu;
	u64				id, user_abi;

	unsigned int			special;
	u64				borrowed;
	struct perf_layout		layout;

	struct perf_ledger		ledger;
	struct perf_ledger		departed;
	u64				reported[PERF_LOST_MAX];
	bool				unreported;
	unsigned long			held_back;
	u64				unsampled;

	u64				debt, paid_until;
	u64				tick, interrupts;
	struct {
		u64			count, ran, started;
		u32			records;
		bool			settled;
	} tune;
};

/**
 * struct perf_batch - the captures of one drain, on their way to the rings
 * @irq_regs: the interrupt in which the drain runs, or NULL
 * @stage: the driver's array of captures
 * @end: its end
 * @first: the oldest capture that is not yet written
 * @next: the one to fill in
 * @rb: the ring of the captures from @first to @next
 * @largest: the size of the largest sample of the events opened so far
 * @chunk: the bytes after which one more sample might not fit a reservation in @rb
 * @room: how many of those are left
 */
struct perf_batch {
	struct pt_regs		*irq_regs;
	struct perf_capture	*stage, *end;
	struct perf_capture	*first, *next;
	struct perf_buffer	*rb;
	int			largest, chunk, room;
};

/* What the driver must do with an event after a drain */
enum perf_capture_verdict {
	PERF_CAPTURE_CONTINUE,
	PERF_CAPTURE_STOP,	/* throttled, or at its limit */
	PERF_CAPTURE_RESTART,	/* stop and start it, for a new period */
};

int perf_capture_attach(struct perf_event *event, const struct perf_capture_source *source);
void perf_capture_detach(struct perf_event *event);
void perf_capture_seed_regs(struct perf_batch *batch, struct perf_event *event, bool user,
			    struct pt_regs *regs);
void perf_capture_deliver(struct perf_batch *batch, struct perf_precise *precise,
			  unsigned int flags);
void perf_capture_lose(struct perf_precise *precise, enum perf_lost_reason reason);
void perf_capture_miss(struct perf_precise *precise, u64 events, u64 period, bool buffer_full);

void perf_batch_open(struct perf_batch *batch, struct perf_precise *precise, bool has_time,
		     const struct perf_record_map *map);
void perf_batch_start_chunk(struct perf_batch *batch, struct perf_buffer *rb);
void perf_batch_flush(struct perf_batch *batch);

enum perf_capture_verdict perf_capture_account(struct perf_precise *precise,
					       unsigned int records, bool interrupt);
void perf_capture_started(struct perf_precise *precise);
void perf_capture_stopped(struct perf_precise *precise);
unsigned int perf_capture_batch_limit(struct perf_precise *precise, unsigned int events,
				      unsigned long blockers);

void perf_capture_update_userpage(struct perf_event *event);

void perf_capture_set_drain(void (*drain)(bool resize));
void perf_capture_drain(void);

/**
 * perf_batch_begin - start a drain
 * @batch: to be initialised
 * @stage: room for the captures that wait for one reservation in a ring
 * @nr: how many that is; one will do
 * @irq_regs: the registers of the PMU's interrupt, or NULL outside it
 */
static inline void perf_batch_begin(struct perf_batch *batch, struct perf_capture *stage,
				    unsigned int nr, struct pt_regs *irq_regs)
{
	rcu_read_lock();
	batch->irq_regs = irq_regs;
	batch->stage = stage;
	batch->end = stage + nr;
	batch->first = stage;
	batch->next = stage;
	batch->rb = NULL;
	batch->largest = 0;
}

/**
 * perf_batch_end - write what is still staged
 * @batch: the drain
 */
static inline void perf_batch_end(struct perf_batch *batch)
{
	if (batch->first != batch->next)
		perf_batch_flush(batch);
	rcu_read_unlock();
}

/**
 * perf_batch_next - the capture to fill in
 * @batch: the drain
 *
 * Return: a capture that holds whatever an earlier one left there.
 */
static inline struct perf_capture *perf_batch_next(struct perf_batch *batch)
{
	return batch->next;
}

/**
 * perf_capture_can_stage - whether a capture goes to the ring as it is
 * @precise: an event that has been opened in this drain
 * @flags: the capture's PERF_CAPTURE_*
 *
 * Return: true for perf_batch_add(), false for perf_capture_deliver().
 */
static __always_inline bool perf_capture_can_stage(const struct perf_precise *precise,
						   unsigned int flags)
{
	return likely(!(flags & precise->divert));
}

/**
 * perf_batch_add - stage the capture from perf_batch_next()
 * @batch: the drain
 * @precise: whose it is
 * @flags: PERF_CAPTURE_*
 */
static __always_inline void perf_batch_add(struct perf_batch *batch,
					   struct perf_precise *precise, unsigned int flags)
{
	struct perf_capture *capture = batch->next;
	unsigned int fill = precise->fill;

	capture->precise = precise;
	capture->header = precise->layout.header;
	capture->header.misc ^= flags & (PERF_CAPTURE_KERNEL | PERF_CAPTURE_USER |
					 PERF_CAPTURE_INEXACT);
	capture->data.tid_entry = precise->tid;
	if (fill) {
		capture->abi = precise->user_abi;
		if (unlikely(flags & PERF_CAPTURE_KERNEL))
			capture->abi = PERF_SAMPLE_REGS_ABI_KERNEL;
		if (unlikely(fill & (PERF_FILL_TIME | PERF_FILL_IDS))) {
			if (fill & PERF_FILL_TIME)
				capture->data.time = precise->event->clock();
			capture->data.id = precise->id;
			capture->data.stream_id = precise->event->id;
			capture->data.cpu_entry = precise->cpu;
		}
	}

	if (unlikely(precise->rb != batch->rb))
		perf_batch_start_chunk(batch, precise->rb);
	batch->next = ++capture;
	batch->room -= precise->layout.header.size;

	if (unlikely(batch->room < 0 || capture == batch->end)) {
		perf_batch_flush(batch);
		batch->first = batch->stage;
		batch->next = batch->stage;
	}
}

#else /* !CONFIG_PERF_CAPTURE */

static inline void perf_capture_detach(struct perf_event *event) { }
static inline void perf_capture_drain(void) { }
#define perf_capture_update_userpage perf_event_update_userpage

#endif /* CONFIG_PERF_CAPTURE */
#endif /* _LINUX_PERF_CAPTURE_H */
