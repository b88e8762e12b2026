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
 *		fill in perf_batch_next(), then perf_batch_add()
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

/* struct perf_arch_regs, which starts with "struct pt_regs regs", and perf_arch_ext_regs() */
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
	PERF_BLOCKER_OTHER_EVENT,
	PERF_BLOCKER_MAX,
};

/**
 * struct perf_capture_source - what a PMU's hardware will capture for one event
 * @name: shown in fdinfo
 * @regs: the registers, as a mask of perf's ids
 * @blockers: bits of enum perf_batch_blocker; 0 if the event batches
 * @gprs: whether @regs has all the general registers, and not just the ip
 * @exact: whether this PMU ever knows the exact ip
 * @release: called when the event is freed; may sleep, and may be NULL
 * @driver: the driver's own
 */
struct perf_capture_source {
	const char	*name;
	u64		regs;
	unsigned long	blockers;
	bool		gprs;
	bool		exact;
	void		(*release)(void);
	unsigned int	driver;
};

/**
 * struct perf_capture - what the hardware captured at one instant, for one event
 * @data: the driver calls perf_sample_data_init(), then sets ->ip, and each of
 *	->addr, ->weight, ->data_src and ->txn that the event asks for; ->time
 *	too, if it promised that to perf_batch_open(). It adds raw data, branches
 *	and a physical address in the usual way, with their sample_flags.
 * @hw: the registers; needed only if perf_capture_wants_regs()
 * @header: the core's
 * @abi: the core's
 * @precise: the core's
 */
struct perf_capture {
	struct perf_sample_data		data;
	struct perf_arch_regs		hw;
	struct perf_event_header	header;
	u64				abi;
	struct perf_precise		*precise;
};

/* The header, twelve other fields, and two register sets with their ABI words */
#define PERF_LAYOUT_WORDS	(13 + 2 * 33)
#define PERF_LAYOUT_EXT_WORDS	32

/**
 * struct perf_layout - the template from which an event's samples are written
 * @header: of an exact sample, without its mode
 * @nr: words that come from the capture; 0 if the event has no fixed layout
 * @nr_ext: words that follow, and come from the capture's extended registers
 * @from: for each word, its byte offset there
 */
struct perf_layout {
	struct perf_event_header	header;
	u16				nr;
	u16				nr_ext;
	u16				from[PERF_LAYOUT_WORDS + PERF_LAYOUT_EXT_WORDS];
};

/**
 * struct perf_ledger - what became of an event's records
 * @delivered: samples written to the ring or given to a handler, inexact and exact
 * @lost: the others, by reason
 */
struct perf_ledger {
	local64_t	delivered[2];
	local64_t	lost[PERF_LOST_MAX];
};

/* What perf_batch_add() must put in a capture */
#define PERF_FILL_IDS	BIT(0)
#define PERF_FILL_TIME	BIT(1)
#define PERF_FILL_ABI	BIT(2)

/**
 * struct perf_precise - the core's state for an event with a precise source
 * @event: the event
 * @source: as the driver declared it
 * @divert: flags that send a capture to perf_capture_divert() in this batch
 * @fill: PERF_FILL_* for this batch
 * @staged: whether this batch may use the staged writer
 * @rb: where it would write
 * @pid: this and the next five are the fields that a whole batch shares
 * @tid: see @pid
 * @cpu: see @pid
 * @id: see @pid
 * @time: see @pid
 * @user_abi: see @pid
 * @special: flags that always need perf_capture_divert()
 * @layout: the template
 * @ledger: this event's own records
 * @departed: those of children that are gone; under child_mutex
 * @reported: losses that PERF_RECORD_LOST_SAMPLES has told of
 * @unreported: whether there are others to tell of
 * @crowded: another event has kept this one from batching
 * @debt: records that elapsed time has not yet paid for
 * @paid_until: the time that has been set against @debt
 * @tune_records: records since @tune_start, in frequency mode
 * @tune_start: when the period was last programmed
 *
 * Drivers read only @event, @source, @staged and @user_abi.
 */
struct perf_precise {
	struct perf_event		*event;
	struct perf_capture_source	source;

	unsigned int			divert;
	unsigned int			fill;
	bool				staged;
	struct perf_buffer		*rb;
	u32				pid, tid, cpu;
	u64				id, time, user_abi;

	unsigned int			special;
	struct perf_layout		layout;

	struct perf_ledger		ledger;
	struct perf_ledger		departed;
	u64				reported[PERF_LOST_MAX];
	bool				unreported;
	bool				crowded;

	u64				debt, paid_until;
	u64				tune_records, tune_start;
};

/**
 * struct perf_batch - the captures of one drain, on their way to the rings
 * @irq_regs: the interrupt in which the drain runs, or NULL
 * @stage: the driver's array of captures
 * @end: its end
 * @first: the oldest capture that is not yet written
 * @next: the one to fill in
 * @rb: the ring of the captures from @first to @next
 * @chunk: how many bytes one reservation in it may take
 * @room: how many of those are left
 */
struct perf_batch {
	struct pt_regs		*irq_regs;
	struct perf_capture	*stage, *end;
	struct perf_capture	*first, *next;
	struct perf_buffer	*rb;
	int			chunk, room;
};

/* What the driver must do with an event after a drain */
enum perf_capture_verdict {
	PERF_CAPTURE_CONTINUE,
	PERF_CAPTURE_STOP,	/* throttled, or at its limit */
	PERF_CAPTURE_RESTART,	/* hw.sample_period has changed */
};

int perf_capture_attach(struct perf_event *event, const struct perf_capture_source *source);
void perf_capture_detach(struct perf_event *event);
void perf_capture_seed_regs(struct perf_batch *batch, struct perf_event *event,
			    struct pt_regs *regs);
void perf_capture_divert(struct perf_batch *batch, struct perf_precise *precise,
			 unsigned int flags);
void perf_capture_lose(struct perf_precise *precise, enum perf_lost_reason reason);

void perf_batch_open(struct perf_batch *batch, struct perf_precise *precise, bool has_time);
void perf_batch_start_chunk(struct perf_batch *batch, struct perf_buffer *rb);
void perf_batch_flush(struct perf_batch *batch);

enum perf_capture_verdict perf_capture_account(struct perf_precise *precise,
					       unsigned int records, bool interrupt);
void perf_capture_started(struct perf_precise *precise);
unsigned int perf_capture_batch_limit(struct perf_precise *precise, unsigned int events,
				      bool crowded);

void perf_capture_set_drain(void (*drain)(void));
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
 * perf_capture_wants_regs - whether an event's captures need registers in this batch
 * @precise: an event that has been opened in it
 *
 * BPF programs and overflow handlers get registers without asking for them.
 * A driver that does not overwrite every register, or whose event is not
 * ->staged, starts with perf_capture_seed_regs().
 *
 * Return: true if perf_capture::hw must be filled in.
 */
static inline bool perf_capture_wants_regs(struct perf_precise *precise)
{
	return !precise->staged || precise->fill & PERF_FILL_ABI;
}

/**
 * perf_batch_add - hand over the capture from perf_batch_next()
 * @batch: the drain
 * @precise: whose it is
 * @flags: PERF_CAPTURE_*
 *
 * Extended registers are read in place, as late as perf_batch_end().
 */
static __always_inline void perf_batch_add(struct perf_batch *batch,
					   struct perf_precise *precise, unsigned int flags)
{
	struct perf_capture *capture = batch->next;
	int size = precise->layout.header.size;

	if (unlikely(flags & precise->divert)) {
		perf_capture_divert(batch, precise, flags);
		return;
	}

	capture->precise = precise;
	capture->header = precise->layout.header;
	capture->header.misc ^= flags & (PERF_CAPTURE_KERNEL | PERF_CAPTURE_USER |
					 PERF_CAPTURE_INEXACT);
	capture->data.tid_entry.pid = precise->pid;
	capture->data.tid_entry.tid = precise->tid;
	if (precise->fill) {
		capture->abi = flags & PERF_CAPTURE_USER ? precise->user_abi :
							   PERF_SAMPLE_REGS_ABI_KERNEL;
		if (precise->fill & PERF_FILL_TIME)
			capture->data.time = precise->time;
		if (precise->fill & PERF_FILL_IDS) {
			capture->data.id = precise->id;
			capture->data.stream_id = precise->event->id;
			capture->data.cpu_entry.cpu = precise->cpu;
			capture->data.cpu_entry.reserved = 0;
		}
	}

	if (unlikely(precise->rb != batch->rb || size > batch->room))
		perf_batch_start_chunk(batch, precise->rb);
	batch->room -= size;
	batch->next = capture + 1;

	/* Writing now, not on the next capture, lets the next chunk have the whole stage. */
	if (unlikely(size > batch->room || batch->next == batch->end)) {
		perf_batch_flush(batch);
		batch->first = batch->stage;
		batch->next = batch->stage;
	}
}

#else /* !CONFIG_PERF_CAPTURE */

static inline void perf_capture_detach(struct perf_event *event) { }
static inline void perf_capture_drain(void) { }

#endif /* CONFIG_PERF_CAPTURE */
#endif /* _LINUX_PERF_CAPTURE_H */
