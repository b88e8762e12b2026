// SPDX-License-Identifier: GPL-2.0
/* The tasks that are sampled: they compute, fault, sleep, move, fork and run a 32-bit program. */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/workloads.h"
#include "stress.h"

#define CGROUP		CGROUP_ROOT "/precise-stress"

int nr_cpus;
int cgroup_fd = -1;
pid_t tasks[NR_TASKS];

static struct {
	_Atomic bool stopping;
	_Atomic bool inherits_a_group;
} *shared;
static void *page;

/* A task has a copy of the round's complaints, so only its status can fail the round. */
static void give_up(const char *what, int number)
{
	dprintf(STDOUT_FILENO, "# a sampled task: %s %d\n", what, number);
	_exit(EXIT_FAILURE);
}

static void compute(void)
{
	planted_loop(1 + below(20000), 1);
}

static void exec_32_bit(void)
{
	execl(beside_program("planted32"), "planted32", NULL);
	give_up("exec gave errno", errno);
}

static void fork_a_child(void)
{
	bool execs = one_in(4);
	pid_t pid = fork();
	int status = 0;

	/* Disabled siblings take no room when a group is opened, and may not fit in its copy. */
	if (pid < 0 && errno == EINVAL && shared->inherits_a_group)
		return;
	if (pid < 0)
		give_up("fork gave errno", errno);
	if (!pid) {
		compute();
		if (execs)
			exec_32_bit();
		_exit(EXIT_SUCCESS);
	}

	/* Parent and child have cloned contexts, which the scheduler swaps. */
	compute();
	if (waitpid(pid, &status, 0) != pid || status)
		give_up("its child ended with status", status);
}

static void work_a_little(void)
{
	switch (below(10)) {
	case 0:
		entry_loop(1 + below(10), page, 1 + below(100));
		break;
	case 1:
		usleep(below(2000));
		break;
	case 2:
		/* Refused if that CPU is offline. */
		pin_to_cpu(below(nr_cpus));
		break;
	case 3:
		fork_a_child();
		break;
	case 4:
		if (cgroup_fd >= 0)
			write_number(one_in(3) ? CGROUP_ROOT CGROUP_PROCS : CGROUP CGROUP_PROCS, 0);
		break;
	default:
		compute();
	}
}

void tasks_prepare(void)
{
	nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED || page == MAP_FAILED)
		ksft_exit_fail_perror("mmap");

	cgroup_fd = cgroup_open(CGROUP);
}

void tasks_start(void)
{
	shared->stopping = false;
	shared->inherits_a_group = false;
	for (int i = 0; i < NR_TASKS; i++) {
		unsigned int seed = random();

		tasks[i] = fork();
		if (tasks[i] < 0)
			ksft_exit_fail_perror("fork");
		if (tasks[i])
			continue;

		prctl(PR_SET_PDEATHSIG, SIGKILL);
		srandom(seed);
		while (!shared->stopping)
			work_a_little();
		if (one_in(3))
			exec_32_bit();
		_exit(EXIT_SUCCESS);
	}
}

void tasks_inherit_a_group(void)
{
	shared->inherits_a_group = true;
}

void tasks_stop(void)
{
	int status = 0;

	shared->stopping = true;
	for (int i = 0; i < NR_TASKS; i++) {
		if (waitpid(tasks[i], &status, 0) != tasks[i] || status)
			complain("a sampled task ended with status %#x", status);
	}
}

void tasks_clean_up(void)
{
	if (cgroup_fd < 0)
		return;
	close(cgroup_fd);
	rmdir(CGROUP);
}
