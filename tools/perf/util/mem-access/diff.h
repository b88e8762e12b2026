/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_ACCESS_DIFF_H
#define __PERF_MEM_ACCESS_DIFF_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct evsel;
struct perf_session;

bool mem_diff__is_memory_recording(struct perf_session *session);
int mem_diff__check_keys(struct perf_session *session);
int mem_diff__format_cost(u64 cost, char *buf, size_t size);
void mem_diff__fprintf_allocs(struct perf_session *session, struct evsel *evsel, FILE *fp);
void mem_diff__fprintf_total(struct evsel *base, struct evsel *other, const char *path, FILE *fp);

#endif /* __PERF_MEM_ACCESS_DIFF_H */
