/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PRECISE_MEM_H
#define __PERF_PRECISE_MEM_H

#include <stdbool.h>

struct addr_location;
struct evlist;
struct evsel;
struct option;
struct perf_pmu;
struct perf_sample;

int precise_mem__check(const char *tool, int argc, const char **argv);
bool precise_mem__want_phys_addr(void);
int precise_mem__parse_ldlat(const struct option *opt, const char *str, int unset);
bool precise_mem__setup(struct perf_pmu *pmu, bool loads, bool stores);
void precise_mem__prepare(struct evlist *evlist);
void precise_mem__report_on_data(bool on_data);
void precise_mem__fold(struct evsel *evsel, const struct perf_sample *sample,
		       struct addr_location *al);

#endif /* __PERF_PRECISE_MEM_H */
