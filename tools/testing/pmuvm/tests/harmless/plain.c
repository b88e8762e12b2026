// SPDX-License-Identifier: GPL-2.0
/* An ordinary program, to be built and started in unusual ways. It runs its arguments, if any. */
#include <pthread.h>

#include "table.h"

static char *volatile kept;

static void *work(void *unused)
{
	churn(100);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, NULL));
	kept = make_table();
	visit(kept);
	puts("done");
	fflush(stdout);

	if (argc > 1) {
		pid_t child = fork();

		if (!child)
			_exit(execv(argv[1], argv + 1));
		reap(child);
	}
	return 0;
}
