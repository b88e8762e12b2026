// SPDX-License-Identifier: GPL-2.0
/*
 * peak FILE COMMAND...: runs the command, and writes a line for each thread as it
 * ends: the most address space that its process has had, in KiB and less any System V
 * shared memory, and the program's path. Only a tracer can still see that by then.
 */
#include <limits.h>
#include <signal.h>
#include <sys/ptrace.h>

#include "table.h"

static FILE *open_proc(pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "r") ?: fopen("/dev/null", "r");
}

static void measure(pid_t pid, FILE *out)
{
	FILE *status = open_proc(pid, "status"), *maps = open_proc(pid, "maps");
	char line[PATH_MAX], program[PATH_MAX] = "";
	unsigned long peak = 0, start, end;

	while (fgets(line, sizeof(line), status) && sscanf(line, "VmPeak: %lu", &peak) != 1)
		;
	while (fgets(line, sizeof(line), maps)) {
		if (strstr(line, " /SYSV") && sscanf(line, "%lx-%lx", &start, &end) == 2)
			peak -= (end - start) >> 10;
	}
	fclose(status);
	fclose(maps);

	snprintf(line, sizeof(line), "/proc/%d/exe", pid);
	if (readlink(line, program, sizeof(program) - 1) > 0)
		fprintf(out, "%lu %s\n", peak, program);
}

int main(int argc, char **argv)
{
	FILE *out = fopen(argv[1], "we");
	int status, result = 0;
	pid_t first = fork(), pid;

	if (!first) {
		raise(SIGSTOP);
		_exit(execvp(argv[2], argv + 2));
	}

	CHECK(waitpid(first, &status, WUNTRACED) == first);
	CHECK(!ptrace(PTRACE_SEIZE, first, 0, PTRACE_O_TRACEEXIT | PTRACE_O_TRACECLONE |
		      PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_EXITKILL));
	kill(first, SIGCONT);

	while ((pid = waitpid(-1, &status, __WALL)) > 0) {
		int event = status >> 16;

		if (event == PTRACE_EVENT_EXIT)
			measure(pid, out);
		if (WIFSTOPPED(status))
			ptrace(PTRACE_CONT, pid, 0, event ? 0 : WSTOPSIG(status));
		else if (pid == first)
			result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return result;
}
