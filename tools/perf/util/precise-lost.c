// SPDX-License-Identifier: GPL-2.0
/*
 * The meanings of PERF_RECORD_LOST_SAMPLES. The kernel writes it for samples
 * that a PMU driver dropped; perf record, for those that its BPF filter
 * dropped, and to repeat each event's ring buffer losses when it ends.
 */
#include <inttypes.h>
#include "event.h"
#include "evsel.h"
#include "precise-lost.h"
#include "sample.h"

/**
 * lost_samples__reason - why the samples were lost
 * @misc: from the record's header
 *
 * Return: the reason.
 */
enum perf_lost_reason lost_samples__reason(u16 misc)
{
	if (misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF)
		return PERF_LOST_BPF;
	return (misc & PERF_RECORD_MISC_LOST_MASK) >> PERF_RECORD_MISC_LOST_SHIFT;
}

/**
 * lost_samples__is_total - does a record repeat what PERF_RECORD_LOST told?
 * @evsel: its event
 * @event: the record
 * @sample: its sample_id
 *
 * Return: true for PERF_FORMAT_LOST, as perf record appends it. That has no
 * mark of its own, but unlike a record of the kernel's, it has no task and no time.
 */
bool lost_samples__is_total(const struct evsel *evsel, const union perf_event *event,
			    const struct perf_sample *sample)
{
	if (!(evsel->core.attr.read_format & PERF_FORMAT_LOST) ||
	    lost_samples__reason(event->header.misc) != PERF_LOST_UNSPECIFIED)
		return false;

	/* Fields that were not sampled are all ones. */
	return (!sample->tid || sample->tid == (u32)-1) &&
	       (!sample->time || sample->time == (u64)-1);
}

/**
 * lost_samples__fprintf - print a record as one line
 * @evsel: its event, or NULL
 * @event: the record
 * @sample: its sample_id
 * @fp: where to
 *
 * Return: the length.
 */
int lost_samples__fprintf(const struct evsel *evsel, const union perf_event *event,
			  const struct perf_sample *sample, FILE *fp)
{
	static const char * const reasons[PERF_LOST_MAX] = {
		[PERF_LOST_UNSPECIFIED]	= "dropped by the PMU driver",
		[PERF_LOST_COLLISION]	= "collision",
		[PERF_LOST_INEXACT]	= "inexact",
		[PERF_LOST_PRIVILEGE]	= "privilege filter",
		[PERF_LOST_BPF]		= "BPF filter",
		[PERF_LOST_LIMIT]	= "past the limit",
		[PERF_LOST_MALFORMED]	= "malformed",
		[PERF_LOST_RING_FULL]	= "ring buffer full",
	};
	const char *why = reasons[lost_samples__reason(event->header.misc)];

	if (evsel && lost_samples__is_total(evsel, event, sample))
		why = "ring buffer full: a total, not a further loss";

	return fprintf(fp, "PERF_RECORD_LOST_SAMPLES lost %" PRIu64 " (%s)\n",
		       (u64)event->lost_samples.lost, why);
}
