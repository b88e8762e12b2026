// SPDX-License-Identifier: GPL-2.0
/*
 * Variables for data_variables.sh, as a program or as a library with main()'s work in run().
 * It touches each page of each array once, and prints NAME ADDRESS SIZE for each.
 */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE	4096

#ifndef ALIGN
#define ALIGN	64
#endif

/* With -mcmodel=medium, an array of more than 16 pages goes to .lbss, .ldata or .lrodata. */
static char a[12 * PAGE], f[12 * PAGE] = { 1 }, PKc[12 * PAGE];
static char large_zero[256 * PAGE] __attribute__((aligned(ALIGN)));
static char large_data[64 * PAGE] = { 1 };
static const char large_const[64 * PAGE] = { 1 };

static __attribute__((noinline)) void touch(const char *name, const char *array, size_t size)
{
	for (size_t i = 0; i < size; i += PAGE) {
		if (array == large_const)
			(void)*(const volatile char *)&array[i];
		else
			*(volatile char *)&array[i] = 1;
	}
	printf("%s %p %zu\n", name, array, size);
}

#define TOUCH(array) touch(#array, array, sizeof(array))

void *run(void *unused)
{
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	TOUCH(a);
	TOUCH(f);
	TOUCH(PKc);
	TOUCH(large_zero);
	TOUCH(large_data);
	/* A fault nearby may have mapped all of it. */
	madvise((void *)((unsigned long)&large_const[PAGE] & -PAGE), 32 * PAGE, MADV_DONTNEED);
	TOUCH(large_const);
	fflush(stdout);
	return NULL;
}

#ifndef LIBRARY
static pthread_t first;
static char **args;

/* Once the first thread has gone, start one more to do the work. */
static void *outlive(void *unused)
{
	pthread_t worker;

	pthread_join(first, NULL);
	usleep(100000);
	if (!strcmp(args[1], "exec"))
		execl(args[0], args[0], "threads", NULL);
	if (!strcmp(args[1], "wait")) {
		fputs("ready\n", stderr);
		getchar();
	}
	if (!strcmp(args[1], "fork") && fork()) {
		wait(NULL);
		return NULL;
	}
	pthread_create(&worker, NULL, run, NULL);
	pthread_join(worker, NULL);
	return NULL;
}

static void *nothing(void *unused)
{
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	args = argv;
	first = pthread_self();
	if (argc < 2) {
		run(NULL);
	} else if (!strcmp(argv[1], "threads")) {
		pthread_create(&thread, NULL, nothing, NULL);
		pthread_join(thread, NULL);
		run(NULL);
	} else {
		pthread_create(&thread, NULL, outlive, NULL);
		pthread_exit(NULL);
	}
	return 0;
}
#endif
