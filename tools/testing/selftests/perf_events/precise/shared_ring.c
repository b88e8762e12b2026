// SPDX-License-Identifier: GPL-2.0
/* Tasks that write to one ring from several CPUs have each record delivered or counted. */
// pmuvm: --cpu icelake --parallel
#include <sys/mman.h>
#include <sys/wait.h>

#include "precise.h"

#define WRITERS		2
#define FAULTS		40000	/* of each writer */
#define PAGES		4096	/* hold every sample */

static void fault_on(int cpu)
{
	char *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED || pin_to_cpu(cpu))
		_exit(1);

	for (int i = 0; i < FAULTS; i++) {
		__atomic_store_n(page, 1, __ATOMIC_RELAXED);
		madvise(page, getpagesize(), MADV_DONTNEED);
	}
	_exit(0);
}

TEST(children_on_several_cpus_lose_nothing_uncounted)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 1);
	struct event owner, faults;
	struct recording rec = {};
	int status;

	if (sysconf(_SC_NPROCESSORS_ONLN) < WRITERS)
		SKIP(return, "needs %d CPUs", WRITERS);

	ASSERT_OK(event_open_self(&owner, &attr, PAGES));
	attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	attr.inherit = 1;
	ASSERT_OK(event_open(&faults, &attr, 0, -1, NULL));
	ASSERT_OK(event_redirect(&faults, &owner));
	ASSERT_OK(event_enable(&faults));

	for (int cpu = 0; cpu < WRITERS; cpu++) {
		if (!fork())
			fault_on(cpu);
	}
	for (int cpu = 0; cpu < WRITERS; cpu++) {
		ASSERT_GT(wait(&status), 0);
		ASSERT_EQ(0, status);
	}

	/* A loss is told along with the next record. */
	ASSERT_NE(MAP_FAILED, memset(mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
				     0, 1));
	ASSERT_OK(event_disable(&faults));

	ASSERT_OK(recording_read(&rec, &owner));
	TH_LOG("%zu samples, %llu lost", rec.nr, rec.lost);
	EXPECT_GT(rec.nr, FAULTS);
	EXPECT_EQ(event_count(&faults), rec.nr + rec.lost);
}

TEST_HARNESS_MAIN
