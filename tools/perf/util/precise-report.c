// SPDX-License-Identifier: GPL-2.0
/*
 * Count a file's records as they are read, and take in its summaries: for the
 * header of a report, and for perf report --precise-info.
 */
#include <errno.h>
#include "data.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "header.h"
#include "precise-lost.h"
#include "precise-summary.h"
#include "sample.h"
#include "session.h"
#include "tool.h"

/* perf record reads its own file for build ids, with events that it has counted already. */
static struct evlist *evlist_to_count(struct perf_session *session)
{
	struct evlist *evlist = session->evlist;

	if (!session->data || !perf_data__is_read(session->data))
		return NULL;
	return evlist && evlist->core.nr_entries ? evlist : NULL;
}

/* A file does not tell which ring a record came from, but the CPU or the thread will do. */
static struct throttle_lane *find_lane(struct evsel *evsel, const struct perf_sample *sample)
{
	struct precise_info *info = evsel->precise;
	bool has_cpu = evsel->core.attr.sample_type & PERF_SAMPLE_CPU;

	if (!info->throttle_log)
		info->throttle_log = throttle_log__new(THROTTLE_LONGEST_TICK, /*backward=*/false);
	if (!info->throttle_log)
		return NULL;
	return throttle_log__findnew(info->throttle_log, has_cpu ? sample->cpu : sample->tid);
}

static int count_record(struct evsel *evsel, const union perf_event *event,
			const struct perf_sample *sample)
{
	struct precise_info *info = evsel__precise_info(evsel);
	u32 type = event->header.type;
	struct throttle_lane *lane;

	if (!info)
		return -ENOMEM;

	if (type == PERF_RECORD_LOST) {
		info->seen.ring_lost += event->lost.lost;
		return 0;
	}
	if (type == PERF_RECORD_LOST_SAMPLES) {
		if (lost_samples__is_total(evsel, event, sample))
			info->seen.ring_total += event->lost_samples.lost;
		else
			info->seen.lost[lost_samples__reason(event->header.misc)] +=
				event->lost_samples.lost;
		return 0;
	}

	lane = find_lane(evsel, sample);
	if (!lane)
		return -ENOMEM;
	if (type != PERF_RECORD_SAMPLE) {
		throttle_lane__mark(lane, &event->throttle);
		return 0;
	}

	info->seen.samples++;
	info->seen.exact += !!(event->header.misc & PERF_RECORD_MISC_EXACT_IP);
	if (evsel->core.attr.sample_type & PERF_SAMPLE_TIME)
		throttle_lane__sample(lane, sample->time);
	return 0;
}

/**
 * precise_summary__count - count a record of the kernel's that a session delivers
 * @session: the session
 * @event: the record
 * @sample: what was parsed of it
 *
 * Return: 0, or -ENOMEM.
 */
int precise_summary__count(struct perf_session *session, const union perf_event *event,
			   const struct perf_sample *sample)
{
	struct evlist *evlist = evlist_to_count(session);
	struct evsel *evsel;
	u64 id = sample->id;

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		break;
	case PERF_RECORD_LOST_SAMPLES:
		if (event->header.size < sizeof(event->lost_samples))
			return 0;
		break;
	case PERF_RECORD_LOST:
		if (event->header.size < sizeof(event->lost))
			return 0;
		id = event->lost.id;
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		if (event->header.size < sizeof(event->throttle))
			return 0;
		id = event->throttle.id;
		break;
	default:
		return 0;
	}
	if (!evlist)
		return 0;

	/* A loss counts even if the header does not know its id. */
	evsel = evlist__id2evsel(evlist, id);
	if (!evsel && event->header.type == PERF_RECORD_SAMPLE)
		return 0;
	return count_record(evsel ?: evlist__first(evlist), event, sample);
}

static struct evsel *summary__evsel(struct perf_session *session, const union perf_event *event)
{
	struct evlist *evlist = evlist_to_count(session);

	return evlist ? evlist__id2evsel(evlist, event->event_update.id) : NULL;
}

/**
 * precise_summary__take - take in a record of perf's own, if it is a summary
 * @session: the session that reads it
 * @event: the record
 *
 * One that is corrupt is passed over, which leaves what the other records tell.
 *
 * Return: 0, or -ENOMEM.
 */
int precise_summary__take(struct perf_session *session, const union perf_event *event)
{
	struct evsel *evsel;

	if (event->header.type != PERF_RECORD_EVENT_UPDATE ||
	    event->header.size < offsetof(struct perf_record_event_update, name) ||
	    event->event_update.type != PERF_EVENT_UPDATE__PRECISE)
		return 0;

	evsel = summary__evsel(session, event);
	if (!evsel)
		return 0;
	if (!evsel__precise_info(evsel))
		return -ENOMEM;
	precise_summary__decode(evsel->precise, event);
	return 0;
}

/**
 * struct precise_report - the pass of --precise-info over a file
 * @tool: its callbacks
 * @session: the file
 * @corrupt: a summary could not be read
 */
struct precise_report {
	struct perf_tool	tool;
	struct perf_session	*session;
	bool			corrupt;
};

/* The session has taken the summary in. Only this command minds if it could not. */
static int check_summary(const struct perf_tool *tool, union perf_event *event,
			 struct evlist **evlist)
{
	struct precise_report *report = container_of(tool, struct precise_report, tool);
	const char *fault = "it names no event of this file";
	struct precise_info scratch = {};

	if (event->event_update.type != PERF_EVENT_UPDATE__PRECISE)
		return perf_event__process_event_update(tool, event, evlist);

	if (summary__evsel(report->session, event))
		fault = precise_summary__decode(&scratch, event);

	if (fault) {
		fprintf(stderr, "Error: %s has a corrupt precise summary: %s.\n",
			report->session->data->path, fault);
		fputs("       The samples do not depend on it. Showing what they tell.\n", stderr);
		report->corrupt = true;
	}
	return 0;
}

/* A pipe names its CPU and its PMUs in records, and ends them with a marker. */
static int read_feature(struct perf_session *session, union perf_event *event)
{
	if (event->feat.feat_id >= HEADER_LAST_FEATURE)
		return 0;
	return perf_event__process_feature(session, event);
}

/**
 * precise_summary__report - read a whole file, and print a summary of each event
 * @session: the file, of which no record has been read
 * @fp: where to
 *
 * Return: 0, or a negative errno. What can be counted is printed even if a
 * stored summary is corrupt.
 */
int precise_summary__report(struct perf_session *session, FILE *fp)
{
	const struct perf_tool *callers_tool = session->tool;
	struct precise_report report = { .session = session };
	int err;

	/* A throttle is measured between records, so they must come in the order of time. */
	perf_tool__init(&report.tool, /*ordered_events=*/true);
	report.tool.attr = perf_event__process_attr;
	report.tool.feature = read_feature;
	report.tool.event_update = check_summary;
	report.tool.dont_split_sample_group = true;
	report.tool.no_warn = true;
#ifdef HAVE_LIBTRACEEVENT
	report.tool.tracing_data = perf_event__process_tracing_data;
#endif

	session->tool = &report.tool;
	err = perf_session__process_events(session);
	session->tool = callers_tool;
	if (err) {
		ui__error("%s could not be read to its end.\n", session->data->path);
		return err;
	}

	precise_summary__fprintf(session->evlist, /*all=*/true, fp);
	return report.corrupt ? -EBADMSG : 0;
}
