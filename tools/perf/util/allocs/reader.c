// SPDX-License-Identifier: GPL-2.0
/* Making the ring that libperf-allocs.so writes to, and taking entries out in the order of time. */
#include <api/fs/fs.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../debug.h"
#include "reader.h"

/* A second or two, at the rates that TSCs have. */
#define PATIENCE_TICKS	4000000000ULL
#define PATIENCE_NS	(2 * NSEC_PER_SEC)
#define BUSY_ENTRIES	(ALLOC_LANE_SLOTS / 32)

/* Return: a number for perf's namespace of that kind, or 0 if there is no telling. */
static u64 namespace_id(const char *link)
{
	struct stat st;

	return stat(link, &st) ? 0 : st.st_ino;
}

static unsigned long count_filters(void)
{
	static const char label[] = "\nSeccomp_filters:";
	char *status = NULL, *line = NULL;
	unsigned long nr;
	size_t len;

	if (!filename__read_str("/proc/self/status", &status, &len))
		line = strstr(status, label);
	nr = line ? strtoul(line + strlen(label), NULL, 10) : 0;
	free(status);
	return nr;
}

static void hold_robustly(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setpshared(&attr, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(mutex, &attr);
	pthread_mutexattr_destroy(&attr);
	pthread_mutex_lock(mutex);
}

/**
 * alloc_reader__init - make a ring
 * @reader: zeroed
 * @min_size: as given to --allocs
 * @clock: the one that the library is to read
 * @no_inherit: the events follow only the workload's first thread
 *
 * Return: 0, or an error that has been reported.
 */
int alloc_reader__init(struct alloc_reader *reader, u64 min_size, int clock, bool no_inherit)
{
	int id = shmget(IPC_PRIVATE, sizeof(*reader->ring), 0600);
	struct alloc_ring *ring = id < 0 ? (void *)-1 : shmat(id, NULL, 0);
	int err = errno;

	/* Linux lets others attach it for as long as anyone has it attached. */
	if (id >= 0)
		shmctl(id, IPC_RMID, NULL);

	if (ring == (void *)-1) {
		char buf[STRERR_BUFSIZE];

		pr_err("--allocs: cannot get %zu MiB of System V shared memory: %s.\n"
		       "See ipcs -l for the limits, which are kernel.shmmax, shmall and shmmni.\n",
		       DIV_ROUND_UP(sizeof(*ring), 1 << 20), str_error_r(err, buf, sizeof(buf)));
		return -err;
	}

	reader->ring = ring;
	ring->magic = ALLOC_RING_MAGIC;
	ring->cookie = (u64)time(NULL) << 32 | getpid();
	ring->min_size = min_size;
	ring->time_ns = namespace_id("/proc/self/ns/time");
	ring->clock = clock;
	ring->no_inherit = no_inherit;
	ring->patience = clock == ALLOC_CLOCK_TSC ? PATIENCE_TICKS : PATIENCE_NS;
	hold_robustly(&ring->reader);

	scnprintf(reader->setting, sizeof(reader->setting), "%x:%" PRIx64 ":%lx:%" PRIx64, id,
		  ring->cookie, count_filters(), namespace_id("/proc/self/ns/pid"));

	for (int i = 0; i < ALLOC_LANES; i++) {
		reader->lanes[i].batch = calloc(ALLOC_LANE_SLOTS, sizeof(struct alloc_entry));
		if (!reader->lanes[i].batch)
			return -ENOMEM;
	}
	return 0;
}

/* A thread reads the clock just after it has taken its slot, so few are out of place. */
static noinline void insert_by_time(struct alloc_entry *batch, size_t nr,
				    const struct alloc_entry *entry)
{
	for (; nr && batch[nr - 1].time > entry->time; nr--)
		batch[nr] = batch[nr - 1];
	batch[nr] = *entry;
}

static void take_slots(struct lane_reader *reader, struct alloc_lane *lane, size_t from, size_t to,
		       unsigned long most, u64 limit)
{
	/* Copies, since a store to a state might change anything, as far as the compiler knows. */
	struct alloc_entry *batch = reader->batch;
	size_t nr = reader->nr;
	u64 latest = nr ? batch[nr - 1].time : 0;

	for (size_t i = from; i < to && nr < most; i++) {
		const struct alloc_entry *entry = &lane->slots[i];

		/* This pairs with the writer's release, and the store with its acquire. */
		if (__atomic_load_n(&lane->state[i], __ATOMIC_ACQUIRE) != ALLOC_SLOT_FULL) {
			const u8 *next = memchr(&lane->state[i], ALLOC_SLOT_FULL, to - i);

			if (!next)
				break;
			i = next - lane->state - 1;
			continue;
		}
		if (entry->time >= limit)
			continue;

		if (entry->time < latest) {
			insert_by_time(batch, nr++, entry);
		} else {
			latest = entry->time;
			batch[nr++] = *entry;
		}
		__atomic_store_n(&lane->state[i], ALLOC_SLOT_EMPTY, __ATOMIC_RELEASE);
	}
	reader->nr = nr;
}

/*
 * Take the entries from before @limit, a time before this call. A later one could
 * be the reuse of an address whose free() fills a slot that the pass has left behind.
 */
void alloc_reader__take(struct alloc_reader *reader, u64 limit)
{
	reader->busy = false;

	for (int i = 0; i < ALLOC_LANES; i++) {
		struct alloc_lane *lane = &reader->ring->lanes[i];
		struct lane_reader *ours = &reader->lanes[i];
		unsigned long head = __atomic_load_n(&lane->head, __ATOMIC_RELAXED);
		/* Tickets that have brought no entry yet; those of the dead never will. */
		unsigned long open = head - ours->taken;
		/* From here on, the slots are in the order of their tickets. */
		size_t start = head % ALLOC_LANE_SLOTS;

		ours->nr = 0;
		ours->next = 0;
		take_slots(ours, lane, start, ALLOC_LANE_SLOTS, open, limit);
		take_slots(ours, lane, 0, start, open, limit);
		ours->taken += ours->nr;
		reader->busy |= ours->nr >= BUSY_ENTRIES;
	}
}

static u64 next_time(const struct lane_reader *lane)
{
	return lane->next < lane->nr ? lane->batch[lane->next].time : UINT64_MAX;
}

/**
 * alloc_reader__next - the oldest entries of the last pass that have not been returned yet
 * @reader: the reader
 * @first: is set to the first of them; they are in the order of time
 *
 * Return: how many, or 0 at the end.
 */
size_t alloc_reader__next(struct alloc_reader *reader, struct alloc_entry **first)
{
	struct lane_reader *oldest = reader->lanes;
	u64 until = UINT64_MAX;
	size_t start;

	for (struct lane_reader *lane = oldest + 1; lane < reader->lanes + ALLOC_LANES; lane++) {
		until = min(until, max(next_time(lane), next_time(oldest)));
		if (next_time(lane) < next_time(oldest))
			oldest = lane;
	}

	start = oldest->next;
	if (until == UINT64_MAX)
		oldest->next = oldest->nr;
	while (oldest->next < oldest->nr && next_time(oldest) <= until)
		oldest->next++;
	*first = &oldest->batch[start];
	return oldest->next - start;
}

void alloc_reader__exit(struct alloc_reader *reader)
{
	if (reader->ring) {
		/* A daemon that lives on sees both, and stops recording. */
		pthread_mutex_unlock(&reader->ring->reader);
		__atomic_store_n(&reader->ring->stalled, 1, __ATOMIC_RELAXED);
		shmdt(reader->ring);
	}
	reader->ring = NULL;
	for (int i = 0; i < ALLOC_LANES; i++)
		zfree(&reader->lanes[i].batch);
}
