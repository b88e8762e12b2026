/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PRECISE_SUMMARY_H
#define __PERF_PRECISE_SUMMARY_H

#include <stdbool.h>
#include <stdio.h>
#include "precise-info.h"

struct evlist;
struct evsel;
struct perf_sample;
struct perf_session;
union perf_event;

/* Room for the longest summary record. */
#define PRECISE_SUMMARY_MAX	2048

/**
 * struct precise_blocker - a reason not to batch
 * @word: in the kernel's fdinfo
 * @text: for the user
 */
struct precise_blocker {
	const char	*word;
	const char	*text;
};

/* Ends with the entry for any other word, whose @word is "other". */
extern const struct precise_blocker precise_blockers[];
extern const unsigned int precise_nr_blockers;

/* precise-summary.c: the kernel's ledger, and the record that keeps it */
int precise_summary__add_fdinfo(struct precise_info *info, const char *text);
void precise_summary__encode(const struct precise_info *info, u64 id, union perf_event *event);
const char *precise_summary__decode(struct precise_info *info, const union perf_event *event);
size_t precise_summary__dump(const union perf_event *event, FILE *fp);

/* precise-print.c: the summary that people read */
void precise_summary__fprintf(struct evlist *evlist, bool all, FILE *fp);

/* precise-report.c: counting in a file that is being read */
int precise_summary__count(struct perf_session *session, const union perf_event *event,
			   const struct perf_sample *sample);
int precise_summary__take(struct perf_session *session, const union perf_event *event);
int precise_summary__report(struct perf_session *session, FILE *fp);

#endif /* __PERF_PRECISE_SUMMARY_H */
