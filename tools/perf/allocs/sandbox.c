// SPDX-License-Identifier: GPL-2.0
/*
 * Noticing when a program takes away something that the library relies on: its
 * system calls, its clock, the meaning of its children's pids, or the room for
 * the ring.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "preload.h"

#define TIME_NAMESPACE	0x80	/* CLONE_NEWTIME, which older headers lack */
#define NR_ARGUMENTS	6

/* How many filters the program has added or is adding. Any system call of ours might end it. */
int confined;

/* These many it has from perf, which gets by with them. */
uint64_t perfs_filters;

/*
 * Asks the kernel, and so finds those too that were added past the C library. It
 * makes only the calls that a loader makes, and must do with little stack. Without
 * /proc it finds none.
 */
bool has_own_filters(void)
{
	static const char label[] = "\nSeccomp_filters:\t";
	int fd = libc.syscall(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
	const char *wanted = label;
	uint64_t nr = 0;
	char text[256];
	long len, at = 0;

	for (len = 0; fd >= 0; at++) {
		if (at == len) {
			len = libc.syscall(SYS_read, fd, text, sizeof(text));
			at = 0;
		}
		if (len <= 0 || (!*wanted && text[at] == '\n'))
			break;

		if (!*wanted)
			nr = nr * 10 + text[at] - '0';
		else
			wanted = text[at] == *wanted ? wanted + 1 : label + (text[at] == '\n');
	}
	if (fd >= 0)
		libc.syscall(SYS_close, fd);
	return nr > perfs_filters;
}

/* A process that has stopped recording may have no ring. */
static bool uses_tsc(void)
{
	return !ring || ring->clock == ALLOC_CLOCK_TSC;
}

/*
 * This cannot wait for the result, as a filter may reach other threads before the
 * call returns. Strict mode forbids the TSC too, and any other clock may need a
 * system call. Return: true, for after_seccomp().
 */
static bool before_seccomp(bool strict)
{
	if (strict || !uses_tsc())
		stop_recording(MISS_SECCOMP);
	__atomic_add_fetch(&confined, 1, __ATOMIC_SEQ_CST);
	return true;
}

static long after_seccomp(bool tried, long ret)
{
	if (tried && ret == -1)
		__atomic_sub_fetch(&confined, 1, __ATOMIC_SEQ_CST);
	return ret;
}

/* Return: whether the call is for seccomp. */
static bool before_prctl(long option, long arg, long filter)
{
	if (option == PR_SET_TSC && arg == PR_TSC_SIGSEGV)
		stop_recording(MISS_NO_CLOCK);

	/* A filter that is missing only asks whether there are filters. */
	return option == PR_SET_SECCOMP && (arg == SECCOMP_MODE_STRICT || filter) &&
	       before_seccomp(arg == SECCOMP_MODE_STRICT);
}

/* Only this thread's children get the new namespaces. */
static void after_unshare(long flags)
{
	if (flags & CLONE_NEWPID)
		disown_children(MISS_PID_NAMESPACE);
	if (flags & TIME_NAMESPACE && !uses_tsc())
		disown_children(MISS_TIME_NAMESPACE);
}

/* With no @type, the descriptor decides. */
static void after_setns(long type)
{
	if (!type || type & CLONE_NEWPID)
		disown_children(MISS_PID_NAMESPACE);
	if ((!type || type & TIME_NAMESPACE) && !uses_tsc())
		stop_recording(MISS_TIME_NAMESPACE);
}

/* As the real functions do, take as many as the kernel might want. */
#define TAKE_ARGUMENTS(arg, last) ({				\
	va_list list;						\
								\
	va_start(list, last);					\
	for (size_t i = 0; i < COUNT(arg); i++)			\
		(arg)[i] = va_arg(list, long);			\
	va_end(list);						\
})

HOOK(prctl);

static int wrap_prctl(int option, ...)
{
	long arg[4];
	bool seccomp;

	TAKE_ARGUMENTS(arg, option);
	seccomp = before_prctl(option, arg[0], arg[1]);
	return after_seccomp(seccomp, NEXT(prctl)(option, arg[0], arg[1], arg[2], arg[3]));
}

HOOK(unshare);

static int wrap_unshare(int flags)
{
	int err = NEXT(unshare)(flags);

	if (!err)
		after_unshare(flags);
	return err;
}

HOOK(setns);

static int wrap_setns(int fd, int type)
{
	int err = NEXT(setns)(fd, type);

	if (!err)
		after_setns(type);
	return err;
}

HOOK(mlockall);

/*
 * The ring alone is more than a user may usually lock. It can be given up only if
 * no other thread may be writing to it; but a second stack is over that limit too.
 */
static int wrap_mlockall(int flags)
{
	int saved_errno = *libc.errno_location(), err = NEXT(mlockall)(flags);

	if (!err || *libc.errno_location() != ENOMEM || !ring || confined || !*single_threaded)
		return err;

	stop_recording(MISS_LOCKED);
	libc.shmdt(ring);
	ring = NULL;
	*libc.errno_location() = saved_errno;
	return NEXT(mlockall)(flags);
}

HOOK(syscall);

static long wrap_syscall(long nr, ...)
{
	long arg[NR_ARGUMENTS], ret;
	bool seccomp = false;

	TAKE_ARGUMENTS(arg, nr);
	if (nr == SYS_prctl)
		seccomp = before_prctl((int)arg[0], arg[1], arg[2]);

	/* libseccomp tries invalid calls of both modes, to see what the kernel has. */
	if (nr == SYS_seccomp && (int)arg[0] == SECCOMP_SET_MODE_STRICT && !(int)arg[1])
		seccomp = before_seccomp(true);
	if (nr == SYS_seccomp && (int)arg[0] == SECCOMP_SET_MODE_FILTER && arg[2])
		seccomp = before_seccomp(false);

	ret = watch_mapping_call(NEXT(syscall), nr, arg, &THIS_CALL);
	if (nr == SYS_unshare && !ret)
		after_unshare(arg[0]);
	if (nr == SYS_setns && !ret)
		after_setns((int)arg[1]);
	return after_seccomp(seccomp, ret);
}
