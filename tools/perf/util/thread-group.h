/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_THREAD_GROUP_H
#define __PERF_THREAD_GROUP_H

#include <sys/types.h>

struct machine;
struct thread;

void thread_group__join(struct thread *leader);
void thread_group__leave(struct machine *machine, struct thread *thread);
void thread_group__exit(struct machine *machine, struct thread *thread);
pid_t thread_group__live_task(const char *root_dir, pid_t pid);

#endif /* __PERF_THREAD_GROUP_H */
