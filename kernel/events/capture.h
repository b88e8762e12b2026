/* SPDX-License-Identifier: GPL-2.0 */
/* What core.c and the files behind <linux/perf_capture.h> ask of each other. */
#ifndef _KERNEL_EVENTS_CAPTURE_H
#define _KERNEL_EVENTS_CAPTURE_H

#include <linux/perf_capture.h>

#include "regs.h"

struct seq_file;

/* In perf_sample_data::sample_flags: the sample is a capture, and ->misc is set. */
#define PERF_SAMPLE_CAPTURED	BIT_ULL(63)

static inline bool perf_sample_is_capture(const struct perf_sample_data *data)
{
	return IS_ENABLED(CONFIG_PERF_CAPTURE) && data->sample_flags & PERF_SAMPLE_CAPTURED;
}

/* In core.c */
DECLARE_PER_CPU(u64, perf_throttled_seq);
void __perf_event_header__init_id(struct perf_sample_data *data, struct perf_event *event,
				  u64 sample_type);
void perf_output_count_sample(struct perf_output_handle *handle, struct perf_event *event);
void perf_event_throttle(struct perf_event *event);
int __perf_event_account_interrupt(struct perf_event *event, int throttle);
int perf_event_deliver(struct perf_event *event, struct perf_sample_data *data,
		       struct pt_regs *regs);

/* In ring_buffer.c */
int perf_output_begin_in(struct perf_output_handle *handle, struct perf_sample_data *data,
			 struct perf_event *event, struct perf_buffer *rb, unsigned int size);

#ifdef CONFIG_PERF_CAPTURE

int perf_capture_init(struct perf_event *event);
void perf_capture_sync(struct perf_event *event);
void perf_layout_init(struct perf_layout *layout, struct perf_event *event,
		      const struct perf_record_map *map);
unsigned int perf_tune_records(struct perf_event *event);
unsigned long perf_ring_room(struct perf_buffer *rb, struct perf_event *event);
void perf_ledger_report(struct perf_precise *precise);
void perf_ledger_inherit(struct perf_event *parent, struct perf_event *child);
void perf_ledger_show(struct seq_file *m, struct file *file);

/* A child's samples go to its parent's ring. The caller holds rcu_read_lock(). */
static inline struct perf_buffer *perf_event_ring(struct perf_event *event)
{
	return READ_ONCE((event->parent ?: event)->rb);
}

/* Whether frequency.c chooses the period of @event, which is in frequency mode */
static inline bool perf_capture_tunes(struct perf_event *event)
{
	return event->precise && !event->precise->source.blockers;
}

/* The blockers that a program can add, and take away, after it has opened @event */
static inline unsigned long perf_late_blockers(struct perf_event *event)
{
	/* Whoever asks for a signal or runs a program for each sample wants it there and then. */
	return (*perf_event_fasync(event) ? BIT(PERF_BLOCKER_SIGIO) : 0) |
	       (READ_ONCE(event->prog) ? BIT(PERF_BLOCKER_BPF) : 0);
}

/* Whether the drain has an interrupt whose registers @event may show */
static inline bool perf_batch_lends_regs(struct perf_batch *batch, struct perf_event *event)
{
	return batch->irq_regs && !perf_mode_excluded(event, user_mode(batch->irq_regs));
}

static inline void perf_ledger_deliver(struct perf_precise *precise, u16 misc)
{
	local64_inc(&precise->ledger.delivered[!!(misc & PERF_RECORD_MISC_EXACT_IP)]);
}

#else /* !CONFIG_PERF_CAPTURE */

static inline int perf_capture_init(struct perf_event *event)
{
	return event->attr.exact_only ? -EOPNOTSUPP : 0;
}

static inline bool perf_capture_tunes(struct perf_event *event)
{
	return false;
}

static inline void perf_capture_sync(struct perf_event *event) { }
static inline void perf_ledger_inherit(struct perf_event *parent, struct perf_event *child) { }
#define perf_ledger_show NULL

#endif /* CONFIG_PERF_CAPTURE */
#endif /* _KERNEL_EVENTS_CAPTURE_H */
