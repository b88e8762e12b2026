/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOCS_RECORD_H
#define __PERF_ALLOCS_RECORD_H

#include <stdbool.h>
#include <stdio.h>

#include "../synthetic-events.h"

struct evlist;
struct machine;
struct option;
struct record_opts;

/* In the order in which perf record calls them. Without --allocs they do nothing. */
int alloc_record__parse_option(const struct option *opt, const char *arg, int unset);
int alloc_record__prepare(struct record_opts *opts, const char *program, bool switches_output);
int alloc_record__forked(struct evlist *evlist, const struct perf_tool *tool,
			 perf_event__handler_t write);
bool alloc_record__is_on(void);
int alloc_record__poll_timeout(void);
int alloc_record__drain(int (*read_samples)(void *arg), void *arg);
int alloc_record__end_file(void);
int alloc_record__begin_file(struct machine *host);
int alloc_record__finish(void);
void alloc_record__fprintf(FILE *fp);

#endif /* __PERF_ALLOCS_RECORD_H */
