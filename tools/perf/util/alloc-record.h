/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOC_RECORD_H
#define __PERF_ALLOC_RECORD_H

#include <stdbool.h>

#include "synthetic-events.h"

struct option;
struct record_opts;

/* In the order in which perf record calls them. Without --allocs they do nothing. */
int alloc_record__parse_option(const struct option *opt, const char *arg, int unset);
int alloc_record__prepare(struct record_opts *opts, const char *program, bool *buildid_all);
void alloc_record__forked(void);
int alloc_record__poll_timeout(void);
int alloc_record__drain(const struct perf_tool *tool, perf_event__handler_t write);
int alloc_record__finish(const struct perf_tool *tool, perf_event__handler_t write);

#endif /* __PERF_ALLOC_RECORD_H */
