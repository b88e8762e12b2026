/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_ACCESS_SAMPLING_H
#define __PERF_MEM_ACCESS_SAMPLING_H

struct evlist;
struct perf_pmu;
struct record_opts;

void mem_sampling__choose_events(struct perf_pmu *pmu);
void mem_sampling__setup_record(struct evlist *evlist, struct record_opts *opts);
void mem_sampling__setup_top(struct evlist *evlist, const struct record_opts *opts);

#endif /* __PERF_MEM_ACCESS_SAMPLING_H */
