// SPDX-License-Identifier: GPL-2.0
/* Says when it is ready, and after a line of input allocates more than the ring holds. */
#include "table.h"

int main(int argc, char **argv)
{
	pid_t child;

	alarm(60);
	churn(1000);
	puts("ready");
	fflush(stdout);
	getchar();

	child = fork();
	churn(500000);
	if (!child)
		_exit(0);
	reap(child);
	execv(argv[1], argv + 1);
	return 1;
}
