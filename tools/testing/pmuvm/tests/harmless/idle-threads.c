// SPDX-License-Identifier: GPL-2.0
/* Threads that never allocate cost their stacks and no more. */
#include <fcntl.h>
#include <pthread.h>

#include "table.h"

#define THREADS		100
#define STACK_SIZE	(64 << 10)

static pthread_barrier_t barrier;

static void *idle(void *arg)
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return arg;
}

static long address_space(void)
{
	char text[100] = "";

	CHECK(read(open("/proc/self/statm", O_RDONLY), text, sizeof(text) - 1) > 0);
	return atol(text) * PAGE;
}

int main(void)
{
	long before = address_space();
	pthread_t threads[THREADS];
	pthread_attr_t attr;
	void *result;

	pthread_barrier_init(&barrier, NULL, THREADS + 1);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	for (int i = 0; i < THREADS; i++)
		CHECK(!pthread_create(&threads[i], &attr, idle, &threads[i]));

	pthread_barrier_wait(&barrier);
	CHECK(address_space() - before < THREADS * (STACK_SIZE + PAGE) + (1 << 20));
	pthread_barrier_wait(&barrier);

	for (int i = 0; i < THREADS; i++)
		CHECK(!pthread_join(threads[i], &result) && result == &threads[i]);
	CHECK(address_space() - before < THREADS * (STACK_SIZE + PAGE) + (1 << 20));
	use_table();
	return 0;
}
