/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOCS_CARRY_H
#define __PERF_ALLOCS_CARRY_H

#include <linux/types.h>

#include "../mem-objects/process.h"

struct alloc_carry;
struct alloc_writer;
union perf_event;

struct alloc_carry *alloc_carry__new(void);
void alloc_carry__delete(struct alloc_carry *carry);
int alloc_carry__add_event(struct alloc_carry *carry, const union perf_event *event, u64 time);
int alloc_carry__add_entry(struct alloc_carry *carry, const struct alloc_entry *entry);
int alloc_carry__catch_up(struct alloc_carry *carry, u64 time);
int alloc_carry__retell(struct alloc_carry *carry, const struct alloc_writer *writer,
			alloc_entry_fn *tell, void *arg);

#endif /* __PERF_ALLOCS_CARRY_H */
