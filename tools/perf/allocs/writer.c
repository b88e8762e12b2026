// SPDX-License-Identifier: GPL-2.0
/* Attaching to perf's ring, and writing entries to it. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload.h"

/* How long a writer waits for perf to make room before it starts to lose entries. */
#define PAUSE_NS	1000000
#define MAX_PAUSES	2000

/* Until the constructor has run, 0 sends every call down its slow path. */
size_t min_size;

static struct alloc_ring *ring;

/* In a page that fork() wipes, however it is called; -1 in a process that keeps out. */
static pid_t *cached_pid;
static bool pid_is_wiped;

/* Other TLS models allocate on first use. */
static __thread bool busy __attribute__((tls_model("initial-exec")));

/**
 * enter - start on a call that is to be recorded
 *
 * Return: false if there is no ring, or if this call is made on behalf of
 * another, as when realloc() calls malloc(). Otherwise the caller must leave().
 */
bool enter(void)
{
	if (!ring || busy)
		return false;
	busy = true;
	return true;
}

void leave(void)
{
	busy = false;
}

uint64_t now(void)
{
	return alloc_clock(ring->clock);
}

static pid_t current_pid(void)
{
	uint64_t ns;

	if (*cached_pid && (pid_is_wiped || *cached_pid == getpid()))
		return *cached_pid;

	ns = alloc_pid_ns();
	if (ns && ring->pid_ns && ns != ring->pid_ns) {
		__atomic_add_fetch(&ring->foreign, 1, __ATOMIC_RELAXED);
		*cached_pid = -1;
	} else {
		*cached_pid = getpid();
	}
	return *cached_pid;
}

/* Waiting slows the program down, but a lost entry would misname its memory. */
static bool wait_for_reader(int *pauses)
{
	struct timespec pause = { .tv_nsec = PAUSE_NS };

	if (++*pauses > MAX_PAUSES)
		__atomic_store_n(&ring->stalled, 1, __ATOMIC_RELAXED);
	if (__atomic_load_n(&ring->stalled, __ATOMIC_RELAXED))
		return false;

	/* Not nanosleep(), at which a thread can be cancelled. */
	syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &pause, NULL);
	return true;
}

/* Return: the number of a slot that is now BUSY, or -1. */
static int claim_slot(uint64_t *ticket)
{
	int pauses = 0;

	/* A BUSY slot is a slow or dead writer's, from a lap ago: take the next. */
	for (int tries = 0; tries < ALLOC_RING_SLOTS; tries++) {
		uint8_t state;
		int slot;

		*ticket = __atomic_fetch_add(&ring->head, 1, __ATOMIC_RELAXED);
		slot = *ticket % ALLOC_RING_SLOTS;
		do {
			state = ALLOC_SLOT_EMPTY;
			/* Pairs with the reader's release, after it has copied the slot. */
			if (__atomic_compare_exchange_n(&ring->state[slot], &state, ALLOC_SLOT_BUSY,
							false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
				return slot;
		} while (state == ALLOC_SLOT_FULL && wait_for_reader(&pauses));

		if (state == ALLOC_SLOT_FULL)
			break;
	}
	return -1;
}

static void publish(const struct alloc_entry *from)
{
	int saved_errno = errno;
	pid_t pid = current_pid();
	uint64_t ticket;
	int slot = pid < 0 ? -1 : claim_slot(&ticket);

	if (slot >= 0) {
		struct alloc_entry *entry = &ring->slots[slot];

		if (from->nr_frames)
			*entry = *from;
		else
			memcpy(entry, from, offsetof(struct alloc_entry, frames));
		entry->ticket = ticket;
		entry->pid = pid;
		/* Pairs with the reader's acquire, before it copies the slot. */
		__atomic_store_n(&ring->state[slot], ALLOC_SLOT_FULL, __ATOMIC_RELEASE);
	} else if (pid > 0) {
		__atomic_add_fetch(&ring->lost, 1, __ATOMIC_RELAXED);
	}
	errno = saved_errno;
}

/* The note_*() functions are called between enter() and leave(). */

void note_alloc(enum alloc_kind kind, const void *addr, size_t size, struct call call)
{
	struct alloc_entry entry = { .kind = kind, .addr = (uintptr_t)addr, .size = size };

	entry.nr_frames = collect_frames(call, entry.frames);
	entry.time = now();
	publish(&entry);
}

/* @time is from before the release: after it, another thread may have the address. */
void note_release(enum alloc_kind kind, const void *addr, size_t size, uint64_t time)
{
	publish(&(struct alloc_entry) {
		.kind = kind, .addr = (uintptr_t)addr, .size = size, .time = time,
	});
}

void note_thread_area(enum alloc_kind kind, const void *addr, size_t size)
{
	publish(&(struct alloc_entry) {
		.kind = kind, .addr = (uintptr_t)addr, .size = size, .time = now(),
		.tid = syscall(SYS_gettid),
	});
}

static struct alloc_ring *map_ring(char **envp)
{
	struct alloc_ring *r = MAP_FAILED;
	struct stat st;
	int fd = -1;

	for (; envp && *envp && fd < 0; envp++) {
		if (!strncmp(*envp, ALLOC_RING_ENV "=", sizeof(ALLOC_RING_ENV)))
			fd = open(*envp + sizeof(ALLOC_RING_ENV), O_RDWR | O_CLOEXEC);
	}
	if (fd < 0)
		return NULL;

	/* Populated, or its faults would swamp a profile of the program's own. */
	if (!fstat(fd, &st) && st.st_size == sizeof(*r))
		r = mmap(NULL, sizeof(*r), PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_POPULATE, fd, 0);
	close(fd);

	if (r != MAP_FAILED && r->magic != ALLOC_RING_MAGIC) {
		munmap(r, sizeof(*r));
		return NULL;
	}
	return r == MAP_FAILED ? NULL : r;
}

static bool attach(char **envp)
{
	struct alloc_ring *r = map_ring(envp);

	if (!r)
		return false;

	cached_pid = mmap(NULL, sizeof(*cached_pid), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (cached_pid == MAP_FAILED)
		return false;
	pid_is_wiped = !madvise(cached_pid, sizeof(*cached_pid), MADV_WIPEONFORK);

	ring = r;
	return enter();
}

/*
 * The library is linked with -z initfirst, to see what other constructors
 * allocate. That is before the C library has set environ, and too early to
 * call the allocator, which may read its settings from there.
 */
static void __attribute__((constructor)) start(int argc __maybe_unused,
					       char **argv __maybe_unused, char **envp)
{
	int saved_errno = errno;

	find_allocator();
	if (attach(envp)) {
		note_thread_area(ALLOC_START, NULL, 0);
		find_tls();
		note_tls();
		leave();
		min_size = ring->min_size;
	} else {
		min_size = SIZE_MAX;
	}
	errno = saved_errno;
}
