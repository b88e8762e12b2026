/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory that perf record shares with libperf-allocs.so.
 *
 * Every thread of every process writes to the one ring, and perf reads it. The
 * ring outlives its writers, so a program that is killed loses nothing that it
 * had written. Each slot has a state of its own, and the reader keeps no tail:
 * a writer that dies or is stopped in mid-entry holds up one slot, not the ring.
 */
#ifndef __PERF_ALLOCS_RING_H
#define __PERF_ALLOCS_RING_H

#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

/* The environment variable that holds the path of the ring. */
#define ALLOC_RING_ENV		"PERF_ALLOCS_RING"
/* How the name of its file starts. */
#define ALLOC_RING_FILE		"perf-allocs-"
/* Change it with the layout, so that a library from another perf keeps out. */
#define ALLOC_RING_MAGIC	0x31474e4952434c41ULL
#define ALLOC_RING_SLOTS	32768
#define ALLOC_FRAMES		8
/* Stands for the time stamp counter where a clockid_t is expected. */
#define ALLOC_CLOCK_TSC		(-1)

/* These numbers are stored in perf.data files. */
enum alloc_kind {
	ALLOC_END	= 0,	/* no entry */
	ALLOC_START	= 1,	/* the process has loaded the library */
	ALLOC_BLOCK	= 2,	/* malloc() and its relatives */
	ALLOC_FREE	= 3,
	ALLOC_MAP	= 4,	/* mmap() of anonymous memory */
	ALLOC_UNMAP	= 5,
	ALLOC_MOVE_FROM	= 6,	/* the two halves of mremap(), of any memory */
	ALLOC_MOVE_TO	= 7,
	ALLOC_STACK	= 8,	/* of the thread in @tid */
	ALLOC_TLS	= 9,
};

/**
 * struct alloc_entry - one thing that a process did
 * @time: when: after memory was obtained, or before it was given back
 * @ticket: orders entries of the same time
 * @addr: the memory's start
 * @size: its length; 0 for ALLOC_FREE
 * @pid: the process
 * @tid: the thread, for ALLOC_STACK and ALLOC_TLS
 * @kind: an enum alloc_kind
 * @nr_frames: how many of @frames are set
 * @frames: return addresses, the allocator's caller first
 */
struct alloc_entry {
	uint64_t	time;
	uint64_t	ticket;
	uint64_t	addr;
	uint64_t	size;
	uint32_t	pid;
	uint32_t	tid;
	uint32_t	kind;
	uint32_t	nr_frames;
	uint64_t	frames[ALLOC_FRAMES];
};

/* A writer takes a slot from EMPTY through BUSY to FULL, and the reader back to EMPTY. */
enum { ALLOC_SLOT_EMPTY, ALLOC_SLOT_BUSY, ALLOC_SLOT_FULL };

/**
 * struct alloc_ring - the shared memory
 * @magic: ALLOC_RING_MAGIC
 * @min_size: heap blocks smaller than this are not recorded
 * @pid_ns: perf's pid namespace, outside which pids mean nothing to it
 * @clock: a clockid_t, or ALLOC_CLOCK_TSC
 * @stalled: the reader did not make room in time; it clears this when it reads
 * @lost: entries that found no room
 * @foreign: processes that kept out because of their pid namespace
 * @head: the next ticket, which picks a slot
 * @state: of each slot; apart from the slots, to be quick to scan
 * @slots: the entries
 */
struct alloc_ring {
	uint64_t		magic;
	uint64_t		min_size;
	uint64_t		pid_ns;
	int32_t			clock;
	uint32_t		stalled;
	unsigned long		lost;
	unsigned long		foreign;
	unsigned long		head;
	uint8_t			state[ALLOC_RING_SLOTS];
	struct alloc_entry	slots[ALLOC_RING_SLOTS];
};

#ifdef __x86_64__
#define ALLOC_HAVE_TSC	1
#else
#define ALLOC_HAVE_TSC	0
#endif

static inline uint64_t alloc_clock(int clock)
{
	struct timespec now;

#if ALLOC_HAVE_TSC
	if (clock == ALLOC_CLOCK_TSC) {
		/* Let earlier accesses finish, or they could be sampled after their free(). */
		asm volatile("lfence" : : : "memory");
		return __builtin_ia32_rdtsc();
	}
#endif
	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* Return: a number for the caller's pid namespace, or 0 if there is no telling. */
static inline uint64_t alloc_pid_ns(void)
{
	struct stat st;

	return stat("/proc/self/ns/pid", &st) ? 0 : st.st_ino;
}

#endif /* __PERF_ALLOCS_RING_H */
