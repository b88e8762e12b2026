/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DSO_BUILD_H
#define __PERF_DSO_BUILD_H

#include <stdbool.h>

struct dso;
struct perf_sample;
struct thread;

bool dso__is_other_build(const struct dso *dso, const char *path);
bool dso__trusts_lines_of(struct dso *dso, const char *path);
const char *dso__dwarf_filename(const struct dso *dso);
void thread__mark_callers_hit(struct thread *thread, const struct perf_sample *sample);

#endif /* __PERF_DSO_BUILD_H */
