/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_ADDR_H
#define __PERF_DATA_ADDR_H

#include <linux/types.h>
#include <stdbool.h>

struct addr_location;
struct addr_map_symbol;
struct thread;

/* What every report calls the data address of a sample that has none. */
#define DATA_ADDR_NONE	"[no address]"

u64 thread__find_data(struct thread *thread, u8 cpumode, u64 addr, struct addr_location *al);
bool data_addr__in_kernel(const struct addr_map_symbol *daddr);
bool data_addr__is_private(const struct addr_map_symbol *daddr);
int data_addr__cmp_private_lines(const struct addr_map_symbol *a, const struct addr_map_symbol *b,
				 bool double_line);
u64 data_addr__line_start(const struct addr_map_symbol *daddr, bool double_line);

#endif /* __PERF_DATA_ADDR_H */
