// SPDX-License-Identifier: GPL-2.0
/* Writing entries to perf's ring, under the right pid. */
#include <linux/futex.h>
#include <sys/mman.h>

#include "preload.h"

#define LARGEST_PAGE	65536
#define NOT_RECORDING	(-1)

struct alloc_ring *ring;
size_t min_size;

/*
 * The kernel wipes this page in a child, however that was forked. A child of
 * vfork() shares it, and rightly so: what it allocates is its parent's memory.
 */
static pid_t *own_pid;
static char room_for_own_pid[2 * LARGEST_PAGE];

/* A child inherits these: the last of its line to have had a pid, and whether it may have one. */
static pid_t ancestor;
static enum alloc_miss children_miss;

static THREAD_LOCAL struct alloc_lane *own_lane;

static __always_inline uint64_t now(void)
{
	struct timespec time;

	if (ALLOC_HAVE_TSC && likely(ring->clock == ALLOC_CLOCK_TSC))
		return alloc_tsc();
	libc.clock_gettime(ring->clock, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* A robust mutex starts with its owner's id, which the kernel clears if that dies. */
static bool reader_is_alive(void)
{
	return __atomic_load_n((int *)&ring->reader, __ATOMIC_RELAXED) & FUTEX_TID_MASK;
}

static bool is_stalled(void)
{
	return __atomic_load_n(&ring->stalled, __ATOMIC_RELAXED);
}

static bool is_full(const struct alloc_lane *lane)
{
	size_t slot = __atomic_load_n(&lane->head, __ATOMIC_RELAXED) % ALLOC_LANE_SLOTS;

	return __atomic_load_n(&lane->state[slot], __ATOMIC_RELAXED) == ALLOC_SLOT_FULL;
}

/*
 * Many threads that spin would take the CPUs from perf, which they are waiting for.
 * Any system call may be forbidden, but this is the one that the allocator itself
 * makes when threads meet at its lock. Other programs must spin.
 */
static void doze(void)
{
	static const struct timespec moment = { .tv_nsec = 500000 };
	int saved_errno, never = 0;

	if (*single_threaded || __atomic_load_n(&confined, __ATOMIC_RELAXED))
		return;

	saved_errno = *libc.errno_location();
	libc.syscall(SYS_futex, &never, FUTEX_WAIT_PRIVATE, never, &moment);
	*libc.errno_location() = saved_errno;
}

/*
 * Waiting slows the program down, but one lost entry costs every live block its name.
 *
 * Return: a lane that has room, @lane if possible; NULL once a writer has given up.
 */
static struct alloc_lane *wait_for_room(struct alloc_lane *lane)
{
	uint64_t since = 0, none = 0;

	for (unsigned int tries = 1; !is_stalled(); tries++) {
		if (!is_full(lane))
			return lane;
		since = since ?: now();
		if (!reader_is_alive() || now() - since > ring->patience)
			__atomic_compare_exchange_n(&ring->stalled, &none, now(), false,
						    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
		lane = &ring->lanes[(lane - ring->lanes + 1) % ALLOC_LANES];
		if (tries % ALLOC_LANES == 0)
			doze();
	}
	return NULL;
}

static __always_inline size_t next_slot(struct alloc_lane *lane)
{
	return __atomic_fetch_add(&lane->head, 1, __ATOMIC_RELAXED) % ALLOC_LANE_SLOTS;
}

static __always_inline bool take(struct alloc_lane *lane, size_t slot)
{
	uint8_t empty = ALLOC_SLOT_EMPTY;

	/* Pairs with the reader's release, after it has copied the slot. */
	return __atomic_compare_exchange_n(&lane->state[slot], &empty, ALLOC_SLOT_BUSY, false,
					   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

static bool lose_entry(void)
{
	if (reader_is_alive())
		__atomic_add_fetch(&ring->lost, 1, __ATOMIC_RELAXED);
	else
		*own_pid = NOT_RECORDING;
	return false;
}

static struct alloc_lane *pick_lane(void)
{
	return &ring->lanes[__atomic_fetch_add(&ring->threads, 1, __ATOMIC_RELAXED) % ALLOC_LANES];
}

static __always_inline void prefetch_to_write(const void *addr)
{
#ifdef __x86_64__
	/* The compiler would use the one for reading, for fear of CPUs from before 2006. */
	asm("prefetchw (%0)" : : "r" (addr));
#else
	__builtin_prefetch(addr, 1);
#endif
}

/* @slot has been taken. */
static __always_inline void fill(struct alloc_lane *lane, size_t slot, struct alloc_entry entry)
{
	lane->slots[slot] = entry;
	/* The reader's CPU has the next slots, and an atomic operation would wait for each. */
	prefetch_to_write(lane->slots + slot + 16);
	/* Pairs with the reader's acquire, before it copies the slot. */
	__atomic_store_n(&lane->state[slot], ALLOC_SLOT_FULL, __ATOMIC_RELEASE);
}

/* As publish(), but of any process. */
bool publish_for(pid_t pid, enum alloc_kind kind, uint64_t addr, uint64_t size, uint64_t detail)
{
	struct alloc_lane *lane = own_lane ?: pick_lane();

	/* A BUSY slot is a slow or dead writer's, from a lap ago. */
	for (int tries = 0; tries < ALLOC_LANE_SLOTS; tries++) {
		size_t slot;

		lane = wait_for_room(lane);
		if (!lane)
			break;

		slot = next_slot(lane);
		if (take(lane, slot)) {
			fill(lane, slot, (struct alloc_entry) {
				now(), addr, size, detail, pid, kind
			});
			own_lane = lane;
			return true;
		}
	}
	return lose_entry();
}

/* glibc keeps the id, and makes the id of the thread's clock from it without asking the kernel. */
pid_t own_tid(void)
{
	clockid_t clock;

	return libc.pthread_getcpuclockid(libc.pthread_self(), &clock) ? 0 : ~(clock >> 3);
}

/*
 * perf takes a child to have its parent's blocks. One that is not going to tell
 * of its frees must say so, and can only do that under an ancestor's pid.
 */
static pid_t become_child(pid_t pid, enum alloc_miss why)
{
	if (!ancestor || why) {
		if (ancestor)
			publish_for(ancestor, ALLOC_DISOWN, 0, 0, why);
		ancestor = 0;
		*own_pid = NOT_RECORDING;
	} else {
		/* Or a parent and its children would all crowd one lane. */
		own_lane = NULL;
		publish_for(pid, ALLOC_FORKED, 0, 0, 0);
		ancestor = pid;
		*own_pid = pid;
	}
	return *own_pid;
}

/* See blocks__inherit() for why perf wants to know. */
static void before_fork(void)
{
	publish(ALLOC_FORKING, 0, 0, own_tid());
}

static void after_fork(void)
{
	publish(ALLOC_FORK_OVER, 0, 0, own_tid());
}

/* In the child of fork(), whose one thread has the pid for its id. */
static void forked(void)
{
	pid_t pid = own_tid();

	if (!*own_pid)
		become_child(pid, pid == 1 ? MISS_PID_NAMESPACE : children_miss);
}

/*
 * The child of a bare clone(), where glibc has run no handler and knows no id.
 * The kernel's answer is ours only if the parent is the one that we remember.
 */
static noinline pid_t identify_child(void)
{
	long parent;

	if (!ancestor || children_miss || confined)
		return become_child(0, children_miss ?: MISS_SECCOMP);

	parent = libc.syscall(SYS_getppid);
	return become_child(libc.syscall(SYS_getpid), parent == ancestor ? MISS_NONE :
			    parent ? MISS_UNKNOWN : MISS_PID_NAMESPACE);
}

/* Return: the pid that entries go under, or a negative number if there are to be none. */
static __always_inline pid_t writer_pid(void)
{
	return likely(*own_pid) ? *own_pid : identify_child();
}

pid_t recorded_pid(void)
{
	return writer_pid();
}

bool is_recording(void)
{
	return writer_pid() > 0;
}

static noinline bool publish_slowly(enum alloc_kind kind, uintptr_t addr, size_t size,
				    uint64_t detail)
{
	pid_t pid = writer_pid();

	return pid > 0 && publish_for(pid, kind, addr, size, detail);
}

/**
 * publish - tell perf what this process does, at this moment
 * @kind: what
 * @addr: see enum alloc_kind
 * @size: likewise
 * @detail: likewise
 *
 * Call it before memory is given back, and after memory is obtained: outside
 * that span, another thread may have the address.
 *
 * Return: false if the entry was not written.
 */
bool publish(enum alloc_kind kind, uintptr_t addr, size_t size, uint64_t detail)
{
	struct alloc_lane *lane = own_lane;
	pid_t pid = *own_pid;
	size_t slot;

	/* What is left makes no call, and so saves no register. */
	if (unlikely(!ALLOC_HAVE_TSC || pid <= 0 || !lane || ring->clock != ALLOC_CLOCK_TSC ||
		     is_stalled()))
		return publish_slowly(kind, addr, size, detail);

	slot = next_slot(lane);
	if (unlikely(!take(lane, slot)))
		return publish_slowly(kind, addr, size, detail);

	fill(lane, slot, (struct alloc_entry) { alloc_tsc(), addr, size, detail, pid, kind });
	return true;
}

/* For good, and in children too. */
void stop_recording(enum alloc_miss why)
{
	publish(ALLOC_LEAVE, 0, 0, why);
	ancestor = 0;
	*own_pid = NOT_RECORDING;
}

void disown_children(enum alloc_miss why)
{
	children_miss = why;
}

bool children_are_disowned(void)
{
	return children_miss;
}

/* Return: false if a child could not tell itself from its parent. */
bool writer_start(struct alloc_ring *attached)
{
	own_pid = (pid_t *)(((uintptr_t)room_for_own_pid + page_size - 1) & -page_size);
	if (page_size > LARGEST_PAGE ||
	    libc.syscall(SYS_madvise, own_pid, page_size, MADV_WIPEONFORK) ||
	    libc.register_atfork(before_fork, after_fork, forked, NULL))
		return false;

	ring = attached;
	min_size = ring->min_size;
	ancestor = libc.syscall(SYS_getpid);
	*own_pid = ancestor;
	return true;
}
