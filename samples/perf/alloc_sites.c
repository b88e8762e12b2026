// SPDX-License-Identifier: GPL-2.0
/*
 * Heap blocks that are hard to tell apart. Only make_X() allocates the blocks
 * that read_X() reads, so after "perf mem record --allocs" every row of
 *
 *	perf mem report -s sym,alloc_site --alloc-skip=xmalloc
 *
 * for a read_X should name the make_X of the same X:
 *
 *	left, right	come from one wrapper
 *	seed, grown	are one block, before and after realloc()
 *	first, second	take turns at one address
 *	shared, private	are read by four threads, which pass addresses around
 *	inherited	is read by a forked child, while the parent has put
 *	replaced	at the same address
 *	child		is the child's own
 */
#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE	4096
#define ROUNDS	200
#define THREADS	4

/* Keeps functions apart that the compiler would inline, or merge for being alike. */
#define apart	__attribute__((noipa))

static apart void *xmalloc(size_t size)
{
	void *block = malloc(size);

	if (!block)
		err(1, "malloc");
	return block;
}

#define SITE(name, allocation)					\
	static apart long *make_##name(void *old)		\
	{							\
		long *block = allocation;			\
								\
		if (!block)					\
			err(1, #name);				\
		return memset(block, 0, SIZE);			\
	}							\
								\
	static apart long read_##name(const long *block)	\
	{							\
		long sum = 0;					\
								\
		for (size_t i = 0; i < SIZE / sizeof(long); i++)\
			sum += __atomic_load_n(&block[i], __ATOMIC_RELAXED); \
		return sum;					\
	}

SITE(left, xmalloc(SIZE))
SITE(right, xmalloc(SIZE))
SITE(seed, malloc(SIZE))
SITE(grown, realloc(old, 3 * SIZE))
SITE(first, malloc(SIZE))
SITE(second, malloc(SIZE))
SITE(shared, aligned_alloc(64, SIZE))
SITE(private, xmalloc(SIZE))
SITE(inherited, malloc(SIZE))
SITE(replaced, malloc(SIZE))
SITE(child, malloc(SIZE))

/* Taken while the block lives, where the compiler cannot put it off. */
static apart uintptr_t address_of(const void *block)
{
	return (uintptr_t)block;
}

static void expect_reuse(uintptr_t old, const void *block)
{
	if ((uintptr_t)block != old)
		errx(1, "the allocator did not reuse an address");
}

static void wrap_and_grow(void)
{
	long *left = make_left(NULL), *right = make_right(NULL), *block = make_seed(NULL);
	/* Makes realloc() move the block in every other round. */
	static unsigned int round;
	void *obstacle = round++ % 2 ? xmalloc(SIZE) : NULL;

	read_left(left);
	read_right(right);
	read_seed(block);
	block = make_grown(block);
	read_grown(block);
	free(block);
	free(obstacle);
	free(right);
	free(left);
}

static void take_turns(void)
{
	long *block = make_first(NULL);
	uintptr_t addr = address_of(block);

	read_first(block);
	free(block);
	block = make_second(NULL);
	expect_reuse(addr, block);
	read_second(block);
	free(block);
}

static void *work(void *shared)
{
	static long *left_over;

	for (int i = 0; i < ROUNDS / THREADS; i++) {
		long *block = make_private(NULL);

		read_private(block);
		read_shared(shared);
		free(__atomic_exchange_n(&left_over, block, __ATOMIC_ACQ_REL));
		sched_yield();
	}
	return NULL;
}

static void run_threads(void)
{
	long *shared = make_shared(NULL);
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&threads[i], NULL, work, shared))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	free(shared);
}

static void run_child(void)
{
	long *block = make_inherited(NULL);
	uintptr_t addr = address_of(block);
	int replaced[2];
	char none;
	pid_t pid;

	if (pipe(replaced))
		err(1, "pipe");
	pid = fork();
	if (pid < 0)
		err(1, "fork");

	if (pid) {
		free(block);
		block = make_replaced(NULL);
		expect_reuse(addr, block);
		close(replaced[1]);
		for (int i = 0; i < ROUNDS; i++)
			read_replaced(block);
		waitpid(pid, NULL, 0);
		return;
	}

	close(replaced[1]);
	if (read(replaced[0], &none, 1))
		err(1, "read");
	for (int i = 0; i < ROUNDS; i++) {
		long *own = make_child(NULL);

		read_inherited(block);
		read_child(own);
		free(own);
	}
	exit(0);
}

int main(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		take_turns();
		wrap_and_grow();
	}
	run_child();
	run_threads();
	return 0;
}
