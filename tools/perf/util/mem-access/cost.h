/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_ACCESS_COST_H
#define __PERF_MEM_ACCESS_COST_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct evsel;
struct perf_sample;

/* Intel's load latency event takes no lower threshold, and every load is over this one. */
#define MEM_COST_ALL_LOADS	3

/* Room for what mem_cost__describe() writes. */
#define MEM_COST_TEXT_MAX	160

u64 mem_cost__of(struct evsel *evsel, const struct perf_sample *sample);

bool evsel__is_named_for_memory(struct evsel *evsel);
bool evsel__samples_memory(struct evsel *evsel);
bool mem_cost__is_latency(struct evsel *evsel);
double mem_cost__chance(struct evsel *evsel);
size_t mem_cost__fprintf_chance(double percent, FILE *fp);
u64 mem_cost__threshold(struct evsel *evsel);
const char *mem_cost__describe(struct evsel *evsel, char *buf);
const char *mem_cost__percent_type(struct evsel *evsel, unsigned int type);

#endif /* __PERF_MEM_ACCESS_COST_H */
