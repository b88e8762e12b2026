// SPDX-License-Identifier: GPL-2.0
/*
 * perf report --precise-info: count a file's records, and read its summaries.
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

/**
 * struct precise_report - one pass over a file
 * @tool: its callbacks
 * @session: the file
 * @corrupt: a summary could not be read
 */
struct precise_report {
	struct perf_tool	tool;
	struct perf_session	*session;
	bool			corrupt;
};

static struct precise_report *to_report(const struct perf_tool *tool)
{
	return container_of(tool, struct precise_report, tool);
}

/* A loss counts even if the header does not know its id. */
static struct evsel *find_loser(const struct perf_tool *tool, u64 id)
{
	struct evlist *evlist = to_report(tool)->session->evlist;

	return evlist__id2evsel(evlist, id) ?: evlist__first(evlist);
}

static int count_sample(const struct perf_tool *tool __maybe_unused, union perf_event *event,
			struct perf_sample *sample __maybe_unused, struct evsel *evsel,
			struct machine *machine __maybe_unused)
{
	struct precise_info *info = evsel__precise_info(evsel);

	if (!info)
		return -ENOMEM;
	info->seen.samples++;
	info->seen.exact += !!(event->header.misc & PERF_RECORD_MISC_EXACT_IP);
	return 0;
}

static int count_lost(const struct perf_tool *tool, union perf_event *event,
		      struct perf_sample *sample __maybe_unused,
		      struct machine *machine __maybe_unused)
{
	struct precise_info *info = evsel__precise_info(find_loser(tool, event->lost.id));

	if (!info)
		return -ENOMEM;
	info->seen.ring_lost += event->lost.lost;
	return 0;
}

static int count_lost_samples(const struct perf_tool *tool, union perf_event *event,
			      struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct evsel *evsel = find_loser(tool, sample->id);
	struct precise_info *info = evsel__precise_info(evsel);
	u64 lost = event->lost_samples.lost;

	if (!info)
		return -ENOMEM;
	if (lost_samples__is_total(evsel, event, sample))
		info->seen.ring_total += lost;
	else
		info->seen.lost[lost_samples__reason(event->header.misc)] += lost;
	return 0;
}

static int read_summary(const struct perf_tool *tool, union perf_event *event,
			struct evlist **evlist)
{
	struct precise_report *report = to_report(tool);
	const char *fault = "it names no event of this file";
	struct evsel *evsel = NULL;

	if (event->event_update.type != PERF_EVENT_UPDATE__PRECISE)
		return perf_event__process_event_update(tool, event, evlist);

	if (*evlist && (*evlist)->core.nr_entries)
		evsel = evlist__id2evsel(*evlist, event->event_update.id);
	if (evsel) {
		if (!evsel__precise_info(evsel))
			return -ENOMEM;
		fault = precise_summary__decode(evsel->precise, event);
	}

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

	perf_tool__init(&report.tool, /*ordered_events=*/false);
	report.tool.attr = perf_event__process_attr;
	report.tool.feature = read_feature;
	report.tool.event_update = read_summary;
	report.tool.sample = count_sample;
	report.tool.lost = count_lost;
	report.tool.lost_samples = count_lost_samples;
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
