// SPDX-License-Identifier: GPL-2.0
/* Has a clock of its own, off by its argument in seconds, and fakes more of the C library. */
#include <sys/syscall.h>
#include <time.h>

#include "table.h"

static long offset, calls;

int clock_gettime(clockid_t clock, struct timespec *now)
{
	int err = syscall(SYS_clock_gettime, clock, now);

	calls++;
	now->tv_sec += offset;
	return err;
}

static __attribute__((used)) long count_call(void)
{
	return calls++;
}

/* By the assembler, since the headers give these other types. */
#define FAKE(name) asm(".globl " #name "; .set " #name ", count_call")

FAKE(getpid);
FAKE(gettid);
FAKE(getenv);
FAKE(gettimeofday);
FAKE(nanosleep);
FAKE(sched_yield);
FAKE(pthread_self);
FAKE(pthread_mutex_lock);
FAKE(dlsym);
FAKE(dl_iterate_phdr);
FAKE(stat);
FAKE(strlen);
FAKE(memcpy);
FAKE(memset);

int main(int argc, char **argv)
{
	offset = atol(argv[1]);
	use_table();
	/* More than the ring holds. */
	churn(200000);
	use_table();
	printf("%ld calls\n", calls);
	return 0;
}
