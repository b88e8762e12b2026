// SPDX-License-Identifier: GPL-2.0
/* perf record --allocs: moving entries from the preloaded library's ring to the file. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include <subcmd/parse-options.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../perf-sys.h"
#include "alloc-log.h"
#include "alloc-preload.h"
#include "alloc-record.h"
#include "cloexec.h"
#include "debug.h"
#include "event.h"
#include "record.h"
#include "target.h"
#include "tsc.h"

/* See "Choosing the size" in Documentation/tools/perf-precise/data-objects.rst. */
#define DEFAULT_MIN_SIZE	256
/* The library cannot wake perf without keeping a file open in the program. */
#define DRAIN_INTERVAL_MS	10

/**
 * struct alloc_record - the state of --allocs
 * @wanted: the option was given
 * @min_size: its argument
 * @path: of the ring's file
 * @ring: that file, mapped; NULL if nothing is being recorded
 * @clock: that of the ring's entries
 * @tsc_page: tells how the time stamp counter relates to the samples' clock
 * @batch: the entries of one drain
 * @record: the record being written
 * @announced: a record has been written
 * @explained: the user has been told why the workload will report nothing
 * @processes: how many have loaded the library
 * @allocations: how many have been written
 * @lost: how many lost entries the file tells of
 */
static struct alloc_record {
	bool				wanted;
	u64				min_size;
	char				path[PATH_MAX];
	struct alloc_ring		*ring;
	int				clock;
	struct perf_event_mmap_page	*tsc_page;
	struct alloc_entry		*batch;
	union perf_event		*record;
	bool				announced;
	bool				explained;
	u64				processes;
	u64				allocations;
	unsigned long			lost;
} allocs;

static bool parse_size(const char *text, u64 *size)
{
	static const char units[] = "BKMG";
	const char *unit;
	char *end;

	*size = strtoull(text, &end, 10);
	unit = *end ? strchr(units, toupper(*end)) : units;
	if (!isdigit(*text) || *size > UINT32_MAX || !unit || (*end && end[1]))
		return false;

	*size <<= 10 * (unit - units);
	return true;
}

int alloc_record__parse_option(const struct option *opt __maybe_unused, const char *arg, int unset)
{
	allocs.wanted = !unset;
	allocs.min_size = DEFAULT_MIN_SIZE;
	if (arg && !parse_size(arg, &allocs.min_size)) {
		pr_err("--allocs: '%s' is not a size in bytes, such as 0, 512 or 4K.\n", arg);
		return -1;
	}
	return 0;
}

/* Return: the page of an event that counts nothing, if it says how to convert the TSC. */
static struct perf_event_mmap_page *map_tsc_page(void)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_DUMMY,
		.exclude_kernel	= 1,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, perf_event_open_cloexec_flag());
	struct perf_event_mmap_page *page;
	struct perf_tsc_conversion tc;

	if (fd < 0)
		return NULL;
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	close(fd);
	if (page == MAP_FAILED)
		return NULL;

	if (perf_read_tsc_conversion(page, &tc)) {
		munmap(page, getpagesize());
		return NULL;
	}
	return page;
}

/*
 * Allocations and samples need one clock. Asking the kernel for a clock that a
 * program can read would turn PEBS batching off, so that is the second choice.
 */
static void choose_clock(struct record_opts *opts)
{
	if (ALLOC_HAVE_TSC && !opts->use_clockid)
		allocs.tsc_page = map_tsc_page();

	if (!allocs.tsc_page && !opts->use_clockid) {
		pr_debug("--allocs: the samples' clock is not the TSC, using CLOCK_MONOTONIC\n");
		opts->use_clockid = true;
		opts->clockid = CLOCK_MONOTONIC;
	}
	allocs.clock = allocs.tsc_page ? ALLOC_CLOCK_TSC : opts->clockid;
}

static void remove_ring(void)
{
	if (*allocs.path)
		unlink(allocs.path);
	*allocs.path = '\0';
}

/* Return: 0 or an error number. */
static int create_ring_in(const char *dir)
{
	void *ring = MAP_FAILED;
	int fd, err;

	scnprintf(allocs.path, sizeof(allocs.path), "%s/" ALLOC_RING_FILE "XXXXXX", dir);
	fd = mkostemp(allocs.path, O_CLOEXEC);
	if (fd < 0) {
		*allocs.path = '\0';
		return errno;
	}

	/* A sparse file on a full disk would kill the workload with SIGBUS. */
	err = posix_fallocate(fd, 0, sizeof(*allocs.ring));
	if (!err) {
		ring = mmap(NULL, sizeof(*allocs.ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		err = ring == MAP_FAILED ? errno : 0;
	}
	close(fd);
	if (err)
		remove_ring();
	else
		allocs.ring = ring;
	return err;
}

/* The ring has a name because programs close the files that they inherit. */
static int create_ring(void)
{
	const char *tmp = getenv("TMPDIR") ?: "/tmp";
	int err = create_ring_in("/dev/shm") ? create_ring_in(tmp) : 0;
	char buf[STRERR_BUFSIZE];

	if (err) {
		pr_err("--allocs: cannot make a buffer of %zu MiB in /dev/shm or %s: %s.\n"
		       "Set TMPDIR to a directory that has room.\n",
		       DIV_ROUND_UP(sizeof(*allocs.ring), 1 << 20), tmp,
		       str_error_r(err, buf, sizeof(buf)));
		return -err;
	}

	allocs.ring->magic = ALLOC_RING_MAGIC;
	allocs.ring->min_size = allocs.min_size;
	allocs.ring->pid_ns = alloc_pid_ns();
	allocs.ring->clock = allocs.clock;
	return 0;
}

/**
 * alloc_record__prepare - get ready to record the allocations of a workload
 * @opts: gets the options that --allocs implies
 * @program: the workload's argv[0], or NULL without one
 * @buildid_all: is set, because a file that allocates need not have samples
 *
 * The environment is the workload's until alloc_record__forked().
 *
 * Return: 0, or an error that has been reported.
 */
int alloc_record__prepare(struct record_opts *opts, const char *program, bool *buildid_all)
{
	int err;

	if (!allocs.wanted)
		return 0;

	opts->sample_address = true;
	if (!program || target__has_task(&opts->target)) {
		ui__warning("--allocs must start the program: it cannot see into a running one.\n"
			    "Recording the rest; the heap will be shown by mapping.\n");
		return 0;
	}

	opts->sample_time = true;
	opts->sample_time_set = true;
	*buildid_all = true;
	choose_clock(opts);

	allocs.batch = calloc(ALLOC_RING_SLOTS, sizeof(*allocs.batch));
	allocs.record = malloc(ALLOC_LOG_RECORD_SIZE);
	if (!allocs.batch || !allocs.record)
		return -ENOMEM;

	err = create_ring();
	if (err)
		return err;

	err = alloc_preload__set_env(program, allocs.path, &allocs.explained);
	if (err)
		remove_ring();
	return err;
}

void alloc_record__forked(void)
{
	if (!allocs.ring)
		return;
	alloc_preload__restore_env();
	/* Not sooner: the child, too, calls exit() if its exec fails. */
	atexit(remove_ring);
}

int alloc_record__poll_timeout(void)
{
	return allocs.ring ? DRAIN_INTERVAL_MS : -1;
}

static int entry__cmp(const void *left, const void *right)
{
	const struct alloc_entry *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->ticket > b->ticket) - (a->ticket < b->ticket);
}

/*
 * Take the entries from before @limit, a time before the scan. A later one could
 * be the reuse of an address whose free() fills a slot that the scan has passed.
 */
static size_t take_entries(u64 limit)
{
	struct alloc_ring *ring = allocs.ring;
	size_t nr = 0;

	for (size_t i = 0; i < ALLOC_RING_SLOTS; i++) {
		u8 *state = memchr(&ring->state[i], ALLOC_SLOT_FULL, ALLOC_RING_SLOTS - i);

		if (!state)
			break;
		i = state - ring->state;

		/* These two pair with the writer's release and acquire. */
		if (__atomic_load_n(state, __ATOMIC_ACQUIRE) != ALLOC_SLOT_FULL ||
		    ring->slots[i].time >= limit)
			continue;
		allocs.batch[nr++] = ring->slots[i];
		__atomic_store_n(state, ALLOC_SLOT_EMPTY, __ATOMIC_RELEASE);
	}
	__atomic_store_n(&ring->stalled, 0, __ATOMIC_RELAXED);

	qsort(allocs.batch, nr, sizeof(*allocs.batch), entry__cmp);
	return nr;
}

static void convert_and_count(size_t nr)
{
	struct perf_tsc_conversion tc = {};

	if (allocs.tsc_page)
		perf_read_tsc_conversion(allocs.tsc_page, &tc);

	for (struct alloc_entry *entry = allocs.batch; entry < allocs.batch + nr; entry++) {
		if (allocs.tsc_page)
			entry->time = tsc_to_perf_time(entry->time, &tc);
		allocs.processes += entry->kind == ALLOC_START;
		allocs.allocations += !!entry->nr_frames;
	}
}

static int drain(u64 limit, const struct perf_tool *tool, perf_event__handler_t write)
{
	unsigned long lost = __atomic_load_n(&allocs.ring->lost, __ATOMIC_RELAXED);
	size_t nr = take_entries(limit), done = 0;

	convert_and_count(nr);

	/* Even an empty first record tells a report that --allocs was given. */
	while (done < nr || lost != allocs.lost || !allocs.announced) {
		struct alloc_log log;

		alloc_log__begin(&log, allocs.record, allocs.min_size, lost - allocs.lost);
		while (done < nr && alloc_log__write(&log, &allocs.batch[done]))
			done++;
		alloc_log__end(&log, allocs.record);
		if (write(tool, allocs.record, NULL, NULL) < 0)
			return -1;
		allocs.lost = lost;
		allocs.announced = true;
	}
	return 0;
}

/*
 * Call this before each round of reading samples. A report delivers a sample
 * at the end of the next round, by when it has seen every older allocation.
 */
int alloc_record__drain(const struct perf_tool *tool, perf_event__handler_t write)
{
	return allocs.ring ? drain(alloc_clock(allocs.clock), tool, write) : 0;
}

static void print_summary(void)
{
	if (!allocs.processes && !allocs.explained && !allocs.ring->foreign)
		ui__warning("--allocs recorded nothing: the workload did not load the library.\n"
			    "It may be static or setuid, or may have cleared LD_PRELOAD.\n");
	if (allocs.ring->foreign)
		ui__warning("--allocs left out %lu processes in other pid namespaces.\n"
			    "Run perf inside the container to see them.\n", allocs.ring->foreign);
	if (allocs.lost)
		ui__warning("Lost %lu allocation records while perf was held up.\n"
			    "Some blocks will have no site, or the wrong one.\n", allocs.lost);
	if (allocs.processes && !quiet)
		fprintf(stderr, "[ perf record: %" PRIu64 " allocations of %" PRIu64
			" bytes or more ]\n", allocs.allocations, allocs.min_size);
}

/* Call this once the workload has ended. */
int alloc_record__finish(const struct perf_tool *tool, perf_event__handler_t write)
{
	int err;

	if (!allocs.ring)
		return 0;

	err = drain(UINT64_MAX, tool, write);
	print_summary();

	/* A daemon that lives on must not wait for a reader. */
	__atomic_store_n(&allocs.ring->stalled, 1, __ATOMIC_RELAXED);
	remove_ring();
	munmap(allocs.ring, sizeof(*allocs.ring));
	allocs.ring = NULL;
	if (allocs.tsc_page)
		munmap(allocs.tsc_page, getpagesize());
	zfree(&allocs.batch);
	zfree(&allocs.record);
	return err;
}
