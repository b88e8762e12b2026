/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOC_PRELOAD_H
#define __PERF_ALLOC_PRELOAD_H

#include <stdbool.h>

#define ALLOC_LIBRARY	"libperf-allocs.so"

int alloc_preload__set_env(const char *program, const char *ring_path, bool *warned);
void alloc_preload__restore_env(void);

#endif /* __PERF_ALLOC_PRELOAD_H */
