// SPDX-License-Identifier: GPL-2.0
/*
 * Work at an even pace, in bursts with sleeps between them, for x86-64:
 *
 *   perf record -e instructions:upp -c 2003 ./bursts BURSTS INSTRUCTIONS SLEEP_US PROCESSES
 *
 * Each process runs BURSTS times INSTRUCTIONS instructions in spin(). That says
 * how many samples are due, and so how many the kernel's throttling took away.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void spin(unsigned long turns);

asm(".text\n"
	".type spin, @function\n"
	"spin:\n"
	"	decq %rdi\n"
	"	jnz spin\n"
	"	ret\n"
	".size spin, . - spin\n");

int main(int argc, char **argv)
{
	if (argc != 5 || atol(argv[2]) < 2) {
		fprintf(stderr, "usage: %s BURSTS INSTRUCTIONS SLEEP_US PROCESSES\n", argv[0]);
		return 2;
	}

	for (int left = atoi(argv[4]); left > 1 && fork(); left--)
		;

	for (int left = atoi(argv[1]); left > 0; left--) {
		spin(atol(argv[2]) / 2);
		if (left > 1)
			usleep(atoi(argv[3]));
	}

	while (wait(NULL) > 0)
		;
	return 0;
}
