/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PRECISE_RECORD_H
#define __PERF_PRECISE_RECORD_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>
#include <linux/types.h>

struct evlist;
struct evsel;
struct mmap;
struct perf_session;
union perf_event;

typedef int (*precise_push_fn)(struct mmap *map, void *to, void *buf, size_t size);
typedef void (*precise_watch_fn)(struct evlist *evlist, union perf_event *event);

void precise_record__config(struct evlist *evlist);
void precise_record__watch(precise_watch_fn watch);
int precise_record__start(struct evlist *evlist);
int precise_record__push(struct evlist *evlist, struct mmap *map, void *to, precise_push_fn push);
void precise_record__add_total(struct evsel *evsel, u64 lost, u16 misc);
size_t precise_record__store(struct perf_session *session, bool last);
void precise_record__fprintf(struct evlist *evlist, FILE *fp);

#endif /* __PERF_PRECISE_RECORD_H */
