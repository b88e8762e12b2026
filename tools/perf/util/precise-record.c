// SPDX-License-Identifier: GPL-2.0
/*
 * perf record's account of its events. Records are counted on their
 * way from the ring buffer to the file, so the figures are the file's on any
 * kernel, in a pipe and under compression. That is also the place for the
 * filters that the kernel or the hardware lacks.
 */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <api/fs/fs.h>
#include <internal/xyarray.h>
#include <perf/threadmap.h>
#include "data.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "mmap.h"
#include "precise-lost.h"
#include "precise-record.h"
#include "precise-summary.h"
#include "sample.h"
#include "session.h"

static precise_watch_fn watcher;

/**
 * precise_record__watch - show the kernel's records to another part of perf record
 * @watch: is called for each but samples, from whichever thread reads its ring
 */
void precise_record__watch(precise_watch_fn watch)
{
	watcher = watch;
}

/**
 * precise_record__config - ask for the times that show multiplexing
 * @evlist: the events, before they are opened
 *
 * Every event gets them, since older tools want one read_format in a file.
 */
void precise_record__config(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel)
		evsel->core.attr.read_format |= PERF_FORMAT_TOTAL_TIME_ENABLED |
						PERF_FORMAT_TOTAL_TIME_RUNNING;
}

/* The coarse clocks move once a tick. */
static u64 kernel_tick_ns(void)
{
	struct timespec tick;

	if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick) || tick.tv_sec || !tick.tv_nsec)
		return THROTTLE_LONGEST_TICK;
	return tick.tv_nsec;
}

/**
 * precise_record__start - get ready to count
 * @evlist: the events, opened and mapped
 *
 * Each event gets a lane for each ring now. A ring has one reader even with
 * --threads, so from here on the lanes need no lock.
 *
 * Return: 0, or -ENOMEM.
 */
int precise_record__start(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		bool backward = evsel->core.attr.write_backward;
		struct mmap *rings = backward ? evlist->overwrite_mmap : evlist->mmap;
		struct precise_info *info = evsel->precise;

		if (!rings || !evsel__takes_samples(evsel))
			continue;

		info->throttle_log = throttle_log__new(kernel_tick_ns(), backward);
		if (!info->throttle_log)
			return -ENOMEM;

		for (int i = 0; i < evlist->core.nr_mmaps; i++) {
			const struct perf_event_mmap_page *page = rings[i].core.base;

			if (!throttle_log__findnew(info->throttle_log, (long)&rings[i]))
				return -ENOMEM;
			/* x86 offers to convert the TSC only if the kernel's clock is that. */
			if (page && info->source == PRECISE_SOURCE_PEBS)
				info->foreign_clock = !page->cap_user_time;
		}
	}
	return 0;
}

/* With --threads, several rings feed one event's counts. */
static void count(u64 *counter, u64 n)
{
	if (n)
		__atomic_fetch_add(counter, n, __ATOMIC_RELAXED);
}

/**
 * struct sample_run - consecutive samples of one event, to be counted at once
 * @ring: where they come from
 * @info: of the event
 * @lane: the event's, for @ring; or NULL
 * @samples: how many were kept
 * @exact: how many of those are exact
 * @inexact: how many were dropped as inexact
 * @memory: how many were dropped by the memory filter
 */
struct sample_run {
	const struct mmap	*ring;
	struct precise_info	*info;
	struct throttle_lane	*lane;
	u64			samples;
	u64			exact;
	u64			inexact;
	u64			memory;
};

static void sample_run__switch(struct sample_run *run, struct precise_info *next)
{
	if (run->info) {
		count(&run->info->seen.samples, run->samples);
		count(&run->info->seen.exact, run->exact);
		count(&run->info->tally.lost[PRECISE_LOST_PERF_INEXACT], run->inexact);
		count(&run->info->tally.lost[PRECISE_LOST_PERF_MEMORY], run->memory);
	}
	*run = (struct sample_run) { .ring = run->ring, .info = next };
	if (next)
		run->lane = throttle_log__find(next->throttle_log, (long)run->ring);
}

static bool is_wanted_access(struct evsel *evsel, union perf_event *event)
{
	const struct precise_info *info = evsel->precise;
	union perf_mem_data_src source;
	struct perf_sample sample;
	bool wanted = true;

	perf_sample__init(&sample, /*all=*/false);
	if (!evsel__parse_sample(evsel, event, &sample)) {
		source.val = sample.data_src;
		wanted = source.mem_op & info->mem_ops && sample.weight >= info->mem_latency;
	}
	perf_sample__exit(&sample);
	return wanted;
}

/* Counts a sample. Returns whether to keep it. */
static bool sample_run__add(struct sample_run *run, struct evsel *evsel, union perf_event *event)
{
	bool exact = event->header.misc & PERF_RECORD_MISC_EXACT_IP;
	u64 time;

	if (run->lane && !evsel__parse_sample_timestamp(evsel, event, &time))
		throttle_lane__sample(run->lane, time);

	if (run->info->drop_inexact && !exact) {
		run->inexact++;
		return false;
	}
	if (run->info->mem_ops && !is_wanted_access(evsel, event)) {
		run->memory++;
		return false;
	}
	run->samples++;
	run->exact += exact;
	return true;
}

/* Counts a record. Returns whether to keep it. */
static bool count_record(struct evlist *evlist, struct sample_run *run, union perf_event *event)
{
	u32 type = event->header.type;
	struct evsel *evsel;

	if (watcher && type != PERF_RECORD_SAMPLE)
		watcher(evlist, event);

	if (type == PERF_RECORD_SAMPLE || type == PERF_RECORD_LOST_SAMPLES)
		evsel = evlist__event2evsel(evlist, event);
	else if (type == PERF_RECORD_LOST)
		evsel = evlist__id2evsel(evlist, event->lost.id);
	else if (type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE)
		evsel = evlist__id2evsel(evlist, event->throttle.id);
	else
		return true;

	if (!evsel || !evsel->precise)
		return true;
	if (run->info != evsel->precise)
		sample_run__switch(run, evsel->precise);

	if (type == PERF_RECORD_SAMPLE)
		return sample_run__add(run, evsel, event);

	if (type == PERF_RECORD_LOST)
		count(&evsel->precise->seen.ring_lost, event->lost.lost);
	else if (type == PERF_RECORD_LOST_SAMPLES)
		count(&evsel->precise->seen.lost[lost_samples__reason(event->header.misc)],
		      event->lost_samples.lost);
	else if (run->lane)
		throttle_lane__mark(run->lane, &event->throttle);
	return true;
}

/*
 * Counts the records in @buf, and squeezes out the samples not wanted. @buf is not
 * written to unless an event has a filter. Returns the size of what is left.
 */
static size_t sift(struct evlist *evlist, const struct mmap *ring, void *buf, size_t size)
{
	struct sample_run run = { .ring = ring };
	size_t from = 0, to = 0;

	while (from < size) {
		union perf_event *event = buf + from;
		size_t len = size - from;
		bool keep = true;

		/* What is no record is passed on as it is, for the reader to judge. */
		if (len >= sizeof(event->header) && event->header.size >= sizeof(event->header) &&
		    event->header.size <= len) {
			len = event->header.size;
			keep = count_record(evlist, &run, event);
		}

		if (keep && to != from)
			memmove(buf + to, event, len);
		if (keep)
			to += len;
		from += len;
	}
	sample_run__switch(&run, NULL);
	return to;
}

/**
 * struct ring_pass - one emptying of a ring, which comes in two pieces if it wraps
 * @evlist: the events
 * @to: for @push
 * @push: takes the records
 * @filters: some event has a filter
 * @copy: the pieces, joined
 * @copied: how much @copy holds
 */
struct ring_pass {
	struct evlist	*evlist;
	void		*to;
	precise_push_fn	push;
	bool		filters;
	void		*copy;
	size_t		copied;
};

static int ring_pass__piece(struct mmap *map, void *arg, void *buf, size_t size)
{
	struct ring_pass *pass = arg;
	size_t to_come = map->core.end - map->core.start;

	/* Records that end with the ring are followed by an empty piece. */
	if (!size)
		return 0;

	/* The ring is not ours to write, and a record may lie across its end. */
	if (pass->filters || pass->copy || to_come) {
		if (!pass->copy)
			pass->copy = malloc(size + to_come);
		if (!pass->copy)
			return -ENOMEM;
		memcpy(pass->copy + pass->copied, buf, size);
		pass->copied += size;
		if (to_come)
			return 0;
		buf = pass->copy;
		size = pass->copied;
	}

	return pass->push(map, pass->to, buf, sift(pass->evlist, map, buf, size));
}

/**
 * precise_record__push - perf_mmap__push(), counting and filtering on the way
 * @evlist: the events
 * @map: the ring
 * @to: for @push
 * @push: takes the records
 *
 * Return: as perf_mmap__push().
 */
int precise_record__push(struct evlist *evlist, struct mmap *map, void *to, precise_push_fn push)
{
	struct ring_pass pass = { .evlist = evlist, .to = to, .push = push };
	struct evsel *evsel;
	int ret;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->precise)
			pass.filters |= evsel->precise->drop_inexact || evsel->precise->mem_ops;
	}

	ret = perf_mmap__push(map, &pass, ring_pass__piece);
	free(pass.copy);
	return ret;
}

/**
 * precise_record__add_total - count a PERF_RECORD_LOST_SAMPLES of perf record's own
 * @evsel: its event
 * @lost: its count
 * @misc: from its header
 */
void precise_record__add_total(struct evsel *evsel, u64 lost, u16 misc)
{
	if (!evsel->precise)
		return;
	if (lost_samples__reason(misc) == PERF_LOST_BPF)
		evsel->precise->seen.lost[PERF_LOST_BPF] += lost;
	else
		evsel->precise->seen.ring_total += lost;
}

static int read_fdinfo(struct precise_info *info, int fd)
{
	char path[PATH_MAX], *text;
	size_t len;
	int err;

	scnprintf(path, sizeof(path), "%s/self/fdinfo/%d", procfs__mountpoint() ?: "/proc", fd);
	err = filename__read_str(path, &text, &len);
	if (err)
		return err;

	err = precise_summary__add_fdinfo(info, text);
	free(text);
	return err;
}

/* Part of a ledger would be a wrong one, so an error leaves the last whole one. */
static void evsel__read_ledger(struct evsel *evsel)
{
	struct xyarray *fds = evsel->core.fd;
	struct precise_info sum = *evsel->precise;

	sum.tally.delivered = 0;
	sum.tally.buffer_full = 0;
	sum.tally.skipped = 0;
	memset(sum.tally.lost, 0, PERF_LOST_MAX * sizeof(sum.tally.lost[0]));

	for (int cpu = 0; fds && cpu < xyarray__max_x(fds); cpu++) {
		/* A thread that died before it was opened leaves a stale copy at the end. */
		int threads = min(xyarray__max_y(fds), perf_thread_map__nr(evsel->core.threads));

		for (int thread = 0; thread < threads; thread++) {
			int fd = *(int *)xyarray__entry(fds, cpu, thread);

			if (fd >= 0 && (read_fdinfo(&sum, fd) || !sum.has_ledger)) {
				pr_debug("%s has no ledger in its fdinfo\n", evsel__name(evsel));
				return;
			}
		}
	}
	*evsel->precise = sum;
}

static void evsel__settle_ledger(struct evsel *evsel, bool last)
{
	struct precise_info *info = evsel->precise;
	u64 read;

	evsel__read_ledger(evsel);
	read = info->seen.samples + info->tally.lost[PRECISE_LOST_PERF_INEXACT] +
	       info->tally.lost[PRECISE_LOST_PERF_MEMORY];
	/* Until the end, the rest may yet go into the next file. */
	if (last && info->tally.delivered > read)
		info->tally.lost[PRECISE_LOST_UNREAD] = info->tally.delivered - read;
}

/*
 * Whether the running time is that of the event's records, as a measure for its
 * throttles. That of an event on a CPU includes idle time, which would make light
 * of one busy CPU among many. And a ring that was full or overwritten has dropped
 * throttles with the samples.
 */
static bool evsel__records_span_running_time(struct evsel *evsel)
{
	struct evsel *pos;

	evlist__for_each_entry(evsel->evlist, pos) {
		if (pos->precise->seen.ring_lost || pos->precise->seen.ring_total)
			return false;
	}
	return evsel__follows_tasks(evsel) && !evsel->core.attr.write_backward;
}

/* Adds the time since the last file. Returns whether the event missed some of it. */
static bool evsel__settle_times(struct evsel *evsel)
{
	struct precise_info *info = evsel->precise;
	struct running_time *running = &info->tally.running;
	struct running_time now, since = {};
	struct throttling throttled;

	if (!evsel__read_running_time(evsel, &now, &info->evicted)) {
		/* The sums of an event that has been evicted go down. */
		since.ns = now.ns - min(now.ns, running->ns);
		since.wanted_ns = now.wanted_ns - min(now.wanted_ns, running->wanted_ns);
		running->ns += since.ns;
		running->wanted_ns += since.wanted_ns;
	}

	throttled = throttle_log__sum(info->throttle_log,
				      evsel__records_span_running_time(evsel) ? since.ns : 0);
	throttle_log__restart(info->throttle_log);
	info->tally.throttled.times += throttled.times;
	info->tally.throttled.ns += throttled.ns;
	info->tally.throttled.whole_ns += throttled.whole_ns;

	return throttled.times || running_time__is_short(&since) || info->evicted;
}

/**
 * precise_record__store - append the events' summaries to the file
 * @session: the recording
 * @last: no further file will follow
 *
 * An event that is not precise gets one only if it was throttled or multiplexed.
 *
 * Return: how many bytes were written.
 */
size_t precise_record__store(struct perf_session *session, bool last)
{
	struct evsel *evsel;
	size_t written = 0;

	evlist__for_each_entry(session->evlist, evsel) {
		struct precise_info *info = evsel->precise;
		union {
			union perf_event	event;
			char			room[PRECISE_SUMMARY_MAX];
		} record;
		bool missed_time;

		if (!evsel__takes_samples(evsel))
			continue;

		missed_time = evsel__settle_times(evsel);
		if (precise_info__wanted(info)) {
			evsel__settle_ledger(evsel, last);
		} else if (!missed_time) {
			info->stored = info->tally;
			continue;
		}

		/* A lone event may have no id, and needs none. */
		precise_summary__encode(info, evsel->core.ids ? evsel->core.id[0] : 0,
					&record.event);
		if (perf_data__write(session->data, &record, record.event.header.size) < 0) {
			pr_err("The summary of %s could not be stored: %m\n", evsel__name(evsel));
			break;
		}
		written += record.event.header.size;
		info->stored = info->tally;
	}
	return written;
}

/**
 * precise_record__fprintf - print what perf record ends with
 * @evlist: the events
 * @fp: where to
 */
void precise_record__fprintf(struct evlist *evlist, FILE *fp)
{
	struct evsel *evsel;

	precise_summary__fprintf(evlist, /*all=*/false, fp);

	evlist__for_each_entry(evlist, evsel) {
		const struct precise_info *info = evsel->precise;

		if (info && !info->seen.samples && info->tally.lost[PRECISE_LOST_PERF_INEXACT] &&
		    !info->tally.lost[PRECISE_LOST_PERF_MEMORY])
			fprintf(fp, "Warning: no sample of %s was exact. Try without exact-only.\n",
				evsel__name(evsel));
	}
}
