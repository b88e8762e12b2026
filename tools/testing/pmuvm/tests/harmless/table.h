/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by these programs: a block whose page faults show whether a process was recorded. */
#ifndef TABLE_H
#define TABLE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Large enough for the C library to map it afresh, so that each page faults. */
#define TABLE_SIZE	(256 << 10)
#define PAGE		4096
#define APART		__attribute__((noinline, unused))

#define CHECK(claim) ((claim) ? (void)0 : give_up(__LINE__, #claim))

#ifdef __cplusplus
extern "C" {
#endif

static APART void give_up(int line, const char *claim)
{
	dprintf(STDOUT_FILENO, "line %d: not %s\n", line, claim);
	_exit(1);
}

/* The store keeps the call from becoming a jump, which would make the caller the site. */
static APART char *make_table(void)
{
	char *volatile table = (char *)malloc(TABLE_SIZE);

	return table;
}

/* The tests look at the samples in this function. */
static APART void visit(volatile char *table)
{
	for (int at = PAGE; at < TABLE_SIZE; at += PAGE)
		table[at] = 1;
}

static APART void use_table(void)
{
	visit(make_table());
}

/* Leaves the heap as it was, with no system call once it has been called before. */
static APART void churn(int times)
{
	while (times--) {
		void *volatile block = malloc(300 + times % 700);

		free(block);
	}
}

static APART void reap(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, __WALL) == child);
	CHECK(status == 0);
}

#ifdef __cplusplus
}
#endif

/* For a program whose first argument says what to do. */
#define MODE(name) (!strcmp(argv[1], name))

#endif
