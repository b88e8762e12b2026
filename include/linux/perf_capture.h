/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The contract between precise PMUs and the perf core. It is x86's until a
 * second architecture uses it: only PEBS and IBS have shaped it, so change it
 * to suit the next driver rather than work around it.
 *
 * A driver says what the hardware captured. The core decides what the user may
 * see of it, what is dropped and counted, and how the rest is written. The
 * driver calls perf_capture_attach() for a new event, and then for each drain:
 *
 *	perf_batch_begin()
 *	for each record, and each event that it names:
 *		lane = perf_batch_open()	on the event's first record
 *		fill in perf_batch_next()
 *		perf_batch_add(lane)
 *	perf_batch_end()
 *	for each event that was opened:
 *		perf_capture_account()
 *
 * A drain runs with interrupts off, usually in NMI. None of it takes a lock or
 * allocates. The driver must not nest two batches that share an event.
 *
 * The core may call pmu::stop() from inside a drain: perf_batch_add() for an event
 * that reaches its limit, perf_capture_account() for each one in a throttled group.
 */
#ifndef _LINUX_PERF_CAPTURE_H
#define _LINUX_PERF_CAPTURE_H

#include <linux/perf_event.h>

#ifdef CONFIG_PERF_CAPTURE

/* struct perf_arch_regs, which starts with "struct pt_regs regs" */
#include <asm/perf_capture.h>

/* What a driver says about a capture; exactly one of the first two is set. */
#define PERF_CAPTURE_USER		BIT(0)
#define PERF_CAPTURE_KERNEL		BIT(1)
/* The ip is not that of the instruction that caused the capture. */
#define PERF_CAPTURE_INEXACT		BIT(2)
/* The ip is a guest's. */
#define PERF_CAPTURE_GUEST		BIT(3)
/* The instruction entered the kernel, and the registers are those after it. */
#define PERF_CAPTURE_KERNEL_REGS	BIT(4)
/* The data address is the kernel's. */
#define PERF_CAPTURE_KERNEL_ADDR	BIT(5)
/* The ip and the mode are the interrupt's; the rest is of an op that may be the kernel's. */
#define PERF_CAPTURE_MAYBE_KERNEL	BIT(6)
/* This record raised the batch's interrupt; may be left to perf_complete_fn. */
#define PERF_CAPTURE_RAISED_IRQ		BIT(7)

/* The sample types for which a driver must give a data address */
#define PERF_CAPTURE_ADDR_TYPE \
	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)

/* What fdinfo gives as the reason why an event does not batch. They decide nothing. */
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
	PERF_BLOCKER_AUX_ACTION,
	PERF_BLOCKER_OTHER_EVENT,
	PERF_BLOCKER_MAX,
};

/**
 * struct perf_capture_source - what a PMU's hardware will capture for one event
 * @name: shown in fdinfo
 * @regs: the registers, as a mask of perf's ids
 * @derived: further registers, which the driver works out from those
 * @batches: whether its records may wait, rather than each raise an interrupt
 * @blockers: if not, why, as bits of enum perf_batch_blocker
 * @exact: whether the event's ip is ever exact
 * @release: called when the event is freed; may sleep, and may be NULL
 * @driver: the driver's own
 */
struct perf_capture_source {
	const char	*name;
	u64		regs;
	u64		derived;
	bool		batches;
	unsigned long	blockers;
	bool		exact;
	void		(*release)(void);
	unsigned int	driver;
};

struct perf_batch;
struct perf_lane;

/**
 * struct perf_capture - what the hardware captured at one instant, for one event
 * @data: the driver sets ->ip and ->period, and each of ->addr, ->weight,
 *	->data_src and ->txn that the event asks for; ->time too, if it promised
 *	that to perf_batch_open()
 * @hw: if perf_lane::wants_hw, the driver sets those registers that the event
 *	asks for and that its struct perf_record_map does not know
 *
 * That is all that most samples need. The core asks for the rest, when it does
 * need it, through the batch's perf_complete_fn.
 */
struct perf_capture {
	struct perf_sample_data		data;
	struct perf_arch_regs		hw;

	/* private: the core's */
	const void			*record;
	struct perf_event_header	header;
	u64				abi;
	const struct perf_lane		*lane;
};

/**
 * typedef perf_complete_fn - make a whole sample of the capture that is being added
 * @batch: the drain; the capture is perf_batch_next()
 * @lane: as given to perf_batch_add()
 * @record: as given to perf_batch_add()
 *
 * By its return, perf_sample_data_init() has been called, perf_capture::hw has
 * every register if perf_lane::reads_regs, and raw data, branches and a physical
 * address have been added in the usual way. What they point to must last until
 * perf_batch_add() returns.
 *
 * Return: further PERF_CAPTURE_* flags.
 */
typedef unsigned int (*perf_complete_fn)(struct perf_batch *batch, const struct perf_lane *lane,
					 const void *record);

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

/**
 * struct perf_batch - the captures of one drain, on their way to the rings
 * @irq_regs: the interrupt in which the drain runs, or NULL
 */
struct perf_batch {
	struct pt_regs		*irq_regs;

	/* private: the core's; see kernel/events/capture/writer.c */
	perf_complete_fn	complete;
	struct perf_capture	*stage, *end;
	struct perf_capture	*first, *next;
	struct perf_buffer	*rb;
	unsigned int		size;
	bool			several_rings, counts_samples;
};

/* What the driver must do with an event after a drain */
enum perf_capture_verdict {
	PERF_CAPTURE_CONTINUE,
	PERF_CAPTURE_STOPPED,	/* leave it so: its group is throttled, or it is at its limit */
	PERF_CAPTURE_RESTART,	/* stop and start it, for a new period */
};

/* An event's life */
int perf_capture_attach(struct perf_event *event, const struct perf_capture_source *source);
const struct perf_capture_source *perf_capture_source(const struct perf_event *event);
void perf_capture_started(struct perf_event *event);
void perf_capture_stopped(struct perf_event *event);
void perf_capture_update_userpage(struct perf_event *event);

/* Records that wait in the hardware's buffer */
void perf_capture_set_drain(void (*drain)(bool resize));
void perf_capture_watch(const u64 *word, u64 empty);
unsigned int perf_capture_batch_limit(struct perf_event *event, unsigned int events);
void perf_capture_note_blocker(struct perf_event *event, enum perf_batch_blocker blocker);

/* A drain */
const struct perf_lane *perf_batch_open(struct perf_batch *batch, struct perf_event *event,
					bool has_time, const struct perf_record_map *map);
void perf_capture_seed_regs(struct perf_batch *batch, struct perf_event *event, bool user,
			    struct pt_regs *regs);
enum perf_capture_verdict perf_capture_account(struct perf_event *event, unsigned int records,
					       bool interrupt);

/* What did not become a capture */
void perf_capture_lose(struct perf_event *event, enum perf_lost_reason reason);
void perf_capture_miss(struct perf_event *event, u64 events, u64 period, bool buffer_full);

/**
 * perf_batch_begin - start a drain
 * @batch: to be initialised
 * @stage: room for captures, which the core may keep until perf_batch_end()
 * @nr: how many that is; one will do, and more make each sample cheaper
 * @irq_regs: the registers of the PMU's interrupt, or NULL outside it
 * @complete: called from perf_batch_add() when the core needs all of a capture
 */
static inline void perf_batch_begin(struct perf_batch *batch, struct perf_capture *stage,
				    unsigned int nr, struct pt_regs *irq_regs,
				    perf_complete_fn complete)
{
	/* The lanes and the batch hold on to rings. */
	rcu_read_lock();
	batch->irq_regs = irq_regs;
	batch->complete = complete;
	batch->stage = stage;
	batch->end = stage + nr;
	batch->first = stage;
	batch->next = stage;
	batch->rb = NULL;
	batch->size = 0;
	batch->several_rings = false;
	batch->counts_samples = false;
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

/*
 * The work for each record. A batched sample costs about a hundred instructions
 * in all, so a call and the reloads after it would show, and perf_batch_add() is
 * compiled into the driver's loop. That is why this header has private members
 * and names with underscores, none of which a driver may use.
 */

/* The flags that show in the header of a host's sample */
#define __PERF_CAPTURE_HEADER	(PERF_CAPTURE_KERNEL | PERF_CAPTURE_USER | PERF_CAPTURE_INEXACT)

/* What the core must put in a capture, beyond its header and the task's ids */
#define __PERF_FILL_IDS		BIT(0)
#define __PERF_FILL_TIME	BIT(1)
#define __PERF_FILL_REGS	BIT(2)

/**
 * struct perf_lane - an event's way into the present batch
 * @event: the event
 * @user_abi: the PERF_SAMPLE_REGS_ABI_* of the task's user mode
 * @wants_hw: perf_batch_add() reads registers from perf_capture::hw
 * @reads_regs: a sample that is completed may have any register read
 * @reads_counts: perf_batch_add() may run code that reads any event's count,
 *	such as PERF_SAMPLE_READ, a BPF program or an overflow handler
 */
struct perf_lane {
	struct perf_event		*event;
	u64				user_abi;
	bool				wants_hw;
	bool				reads_regs;
	bool				reads_counts;

	/* private: the core's; see perf_batch_open() */
	u8				fill;
	unsigned int			one_by_one;
	int				size;
	struct perf_buffer		*rb;
	u64				id;

	typeof(((struct perf_sample_data *)0)->tid_entry) tid;
	typeof(((struct perf_sample_data *)0)->cpu_entry) cpu;
	struct perf_event_header	headers[__PERF_CAPTURE_HEADER + 1];
};

void __perf_batch_deliver(struct perf_batch *batch, const struct perf_lane *lane,
			  unsigned int flags, const void *record);
void __perf_batch_write(struct perf_batch *batch);

static inline void __perf_batch_flush(struct perf_batch *batch)
{
	if (batch->first != batch->next)
		__perf_batch_write(batch);
}

/**
 * perf_batch_add - deliver, or count as lost, the capture from perf_batch_next()
 * @batch: the drain
 * @lane: from perf_batch_open() in this drain
 * @flags: PERF_CAPTURE_*
 * @record: what the lane's struct perf_record_map describes, if it has one. It
 *	is read as late as perf_batch_end().
 */
static __always_inline void perf_batch_add(struct perf_batch *batch, const struct perf_lane *lane,
					   unsigned int flags, const void *record)
{
	struct perf_capture *capture = batch->next;
	unsigned int fill = lane->fill;

	if (unlikely(flags & lane->one_by_one)) {
		__perf_batch_deliver(batch, lane, flags, record);
		return;
	}

	capture->lane = lane;
	capture->header = lane->headers[flags & __PERF_CAPTURE_HEADER];
	capture->data.tid_entry = lane->tid;
	if (fill) {
		capture->record = record;
		capture->abi = lane->user_abi;
		if (unlikely(flags & PERF_CAPTURE_KERNEL))
			capture->abi = PERF_SAMPLE_REGS_ABI_KERNEL;
		if (unlikely(fill & (__PERF_FILL_TIME | __PERF_FILL_IDS))) {
			if (fill & __PERF_FILL_TIME)
				capture->data.time = lane->event->clock();
			capture->data.id = lane->id;
			capture->data.stream_id = lane->event->id;
			capture->data.cpu_entry = lane->cpu;
		}
	}

	batch->next = ++capture;
	batch->size += lane->size;

	if (unlikely(capture == batch->end)) {
		__perf_batch_write(batch);
		batch->first = batch->stage;
		batch->next = batch->stage;
	}
}

/**
 * perf_batch_end - finish a drain, after which its records are no longer needed
 * @batch: the drain
 */
static inline void perf_batch_end(struct perf_batch *batch)
{
	__perf_batch_flush(batch);
	rcu_read_unlock();
}

#else /* !CONFIG_PERF_CAPTURE */

#define perf_capture_update_userpage perf_event_update_userpage

#endif /* CONFIG_PERF_CAPTURE */
#endif /* _LINUX_PERF_CAPTURE_H */
