// SPDX-License-Identifier: GPL-2.0
/* Makes children in every way that there is. */
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>

#include "table.h"

static char stack[16 * PAGE] __attribute__((aligned(16)));
static char *volatile table, *volatile inherited;

static int lend(void *unused)
{
	table = make_table();
	return 0;
}

/* The first to allocate in this process's memory is a child that borrows it. */
static void after_borrower(char **argv)
{
	pid_t child = MODE("vfork") ? vfork() :
		      clone(lend, (&stack)[1], CLONE_VM | CLONE_VFORK | SIGCHLD, NULL);

	if (!child)
		_exit(lend(NULL));
	reap(child);
	visit(table);
	use_table();
}

static APART void make_scratch(void)
{
	inherited = malloc(TABLE_SIZE);
}

/* The table takes the place of the parent's block, whose name it must not get. */
static int reuse(void *unused)
{
	free(inherited);
	use_table();
	return 0;
}

static pid_t start(char **argv)
{
	pid_t child;

	if (MODE("unshare"))
		CHECK(!unshare(CLONE_NEWUSER | CLONE_NEWPID));
	if (MODE("refused"))
		CHECK(unshare(CLONE_NEWPID | CLONE_PARENT));
	if (MODE("clone-pid"))
		return clone(reuse, (&stack)[1], CLONE_NEWUSER | CLONE_NEWPID | SIGCHLD, NULL);
	if (MODE("clone"))
		return clone(reuse, (&stack)[1], SIGCHLD, NULL);

	if (MODE("syscall-pid"))
		child = syscall(SYS_clone, CLONE_NEWUSER | CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0);
	else if (MODE("syscall"))
		child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
	else
		child = MODE("_Fork") ? _Fork() : fork();

	if (!child && (MODE("vfork") || MODE("clone-vm")))
		after_borrower(argv);
	if (!child)
		_exit(reuse(NULL));
	return child;
}

int main(int argc, char **argv)
{
	pid_t child;

	if (MODE("spawn")) {
		CHECK(!posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ));
		reap(child);
	} else if (MODE("system")) {
		for (int i = 2; i < argc; i++)
			CHECK(!system(argv[i]));
	} else if (MODE("popen")) {
		for (int i = 2; i < argc; i++)
			CHECK(!pclose(popen(argv[i], "w")));
	} else {
		make_scratch();
		reap(start(argv));
	}
	return 0;
}
