/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_KERNEL_END_H
#define __PERF_KERNEL_END_H

#include <linux/types.h>
#include <stdbool.h>

void kallsyms__find_kernel_end(const char *filename, u64 *end, bool *extra_maps);

#endif /* __PERF_KERNEL_END_H */
