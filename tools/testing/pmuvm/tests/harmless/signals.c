// SPDX-License-Identifier: GPL-2.0
/* A signal handler maps memory, wherever in the library the program has been interrupted. */
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "table.h"

#define SIGNALS	200

static volatile int handled, jump;
static sigjmp_buf back;

static APART char *map_table(void)
{
	char *volatile table = mmap(NULL, TABLE_SIZE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return table;
}

static void arm(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval) { .it_value.tv_usec = 50 + handled % 37 }, NULL);
}

static void on_alarm(int signal)
{
	char *table = map_table();

	visit(table);
	munmap(table, TABLE_SIZE);
	handled++;
	if (jump)
		siglongjmp(back, 1);
	if (handled < SIGNALS)
		arm();
}

int main(int argc, char **argv)
{
	jump = MODE("jump");
	signal(SIGALRM, on_alarm);
	sigsetjmp(back, 1);
	if (handled < SIGNALS)
		arm();

	/* It is safe to jump out of munmap(), but not out of malloc(). */
	while (handled < SIGNALS) {
		if (jump)
			munmap(map_table(), TABLE_SIZE);
		else
			churn(10);
	}
	return 0;
}
