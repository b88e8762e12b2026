/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libperf-allocs.so, which perf record --allocs preloads into its workload.
 *
 * The library forwards each call to the allocator that the program would have
 * used, and tells perf of it. It runs inside other people's programs, so it
 * keeps no file open, starts no thread, prints nothing and preserves errno.
 */
#ifndef __PERF_ALLOCS_PRELOAD_H
#define __PERF_ALLOCS_PRELOAD_H

#include <linux/compiler.h>
#include <stdbool.h>
#include <stddef.h>

#include "ring.h"

#define EXPORTED	__attribute__((visibility("default")))
/* Or the compiler would reach the library's own symbols through the GOT. */
#pragma GCC visibility push(hidden)

/**
 * struct call - where a wrapper was called from
 * @pc: its return address
 * @sp: the caller's stack pointer
 */
struct call {
	uintptr_t pc, sp;
};

#define THIS_CALL ((struct call) {				\
	.pc = (uintptr_t)__builtin_return_address(0),		\
	.sp = (uintptr_t)__builtin_dwarf_cfa(),			\
})

/* writer.c */
extern size_t min_size;

bool enter(void);
void leave(void);
uint64_t now(void);
void note_alloc(enum alloc_kind kind, const void *addr, size_t size, struct call call);
void note_release(enum alloc_kind kind, const void *addr, size_t size, uint64_t time);
void note_thread_area(enum alloc_kind kind, const void *addr, size_t size);

/* malloc.c */
extern size_t (*block_size)(void *ptr);

bool find_allocator(void);
bool in_allocator(uintptr_t addr);

/* backtrace.c */
unsigned int collect_frames(struct call call, uint64_t *frames);

/* thread.c */
void find_tls(void);
void note_tls(void);

#pragma GCC visibility pop

#endif /* __PERF_ALLOCS_PRELOAD_H */
