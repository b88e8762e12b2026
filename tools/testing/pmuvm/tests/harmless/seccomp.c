// SPDX-License-Identifier: GPL-2.0
/* Forbids itself, on pain of death, every system call that it does not need. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "table.h"

#define END	(-1)
#define MEMORY	SYS_brk, SYS_mmap, SYS_munmap, SYS_write, SYS_exit_group
#define FORKS	SYS_clone, SYS_set_robust_list, SYS_wait4
#define THREADS	FORKS, SYS_clone3, SYS_mprotect, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rseq, \
		SYS_futex, SYS_madvise, SYS_exit
#define LOADER	SYS_execve, SYS_access, SYS_openat, SYS_newfstatat, SYS_fstat, SYS_read,	\
		SYS_pread64, SYS_close, SYS_arch_prctl, SYS_set_tid_address, SYS_prlimit64,	\
		SYS_getrandom

#define ALLOW(...) allow(argv[2], (const int []) { __VA_ARGS__, END })

/* Past the C library, as Go and some sandboxes do it. */
static long bare_prctl(long option, long mode, void *filter)
{
	long ret;

	asm volatile("syscall" : "=a" (ret) : "a" (SYS_prctl), "D" (option), "S" (mode),
		     "d" (filter) : "rcx", "r11", "memory");
	return ret;
}

static void allow(const char *how, const int *calls)
{
	struct sock_filter code[128] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	};
	struct sock_fprog filter = { 1, code };

	for (; *calls != END; calls++) {
		code[filter.len++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, *calls, 0, 1);
		code[filter.len++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
	}
	code[filter.len++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS);

	CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	if (!strcmp(how, "prctl"))
		CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
	else if (!strcmp(how, "seccomp"))
		CHECK(!syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter));
	else
		CHECK(!bare_prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

/* More than the ring holds, so that the library may have to wait. */
static void *work(void *unused)
{
	churn(70000);
	use_table();
	return NULL;
}

static void work_in(pid_t child)
{
	if (!child)
		_exit(!!work(NULL));
	reap(child);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	churn(1000);
	if (MODE("self")) {
		ALLOW(MEMORY);
		work(NULL);
	} else if (MODE("fork")) {
		ALLOW(MEMORY, FORKS);
		work_in(fork());
	} else if (MODE("clone")) {
		ALLOW(MEMORY, FORKS);
		work_in(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
	} else if (MODE("thread")) {
		ALLOW(MEMORY, THREADS);
		CHECK(!pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, NULL));
	} else if (MODE("exec")) {
		ALLOW(MEMORY, THREADS, LOADER);
		execv(argv[3], argv + 3);
		return 1;
	} else if (MODE("refused")) {
		/* The kernel takes neither of these, so nothing has changed. */
		CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog) {}));
		CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL));
		execv(argv[2], argv + 2);
		return 1;
	} else if (MODE("no-tsc")) {
		CHECK(!prctl(PR_SET_TSC, PR_TSC_SIGSEGV));
		work(NULL);
	} else {
		CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT));
		churn(1000);
		syscall(SYS_exit, 0);
	}
	return 0;
}
