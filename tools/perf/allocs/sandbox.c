// SPDX-License-Identifier: GPL-2.0
/*
 * Noticing when a program takes away something that the library relies on: its
 * system calls, its clock, or the meaning of its children's pids.
 */
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "preload.h"

#define TIME_NAMESPACE	0x80	/* CLONE_NEWTIME, which older headers lack */
#define NR_ARGUMENTS	6

static bool uses_tsc(void)
{
	return ring->clock == ALLOC_CLOCK_TSC;
}

/* Strict mode forbids the TSC too, and any other clock may need a system call. */
static void before_seccomp(bool strict)
{
	if (strict || !uses_tsc())
		stop_recording(MISS_SECCOMP);
	confined = true;
}

static void before_prctl(long option, long arg, long filter)
{
	/* A filter that is missing only asks whether there are filters. */
	if (option == PR_SET_SECCOMP && (arg == SECCOMP_MODE_STRICT || filter))
		before_seccomp(arg == SECCOMP_MODE_STRICT);
	if (option == PR_SET_TSC && arg == PR_TSC_SIGSEGV)
		stop_recording(MISS_NO_CLOCK);
}

/* Only children get the new namespaces. */
static void before_unshare(long flags)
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

	TAKE_ARGUMENTS(arg, option);
	before_prctl(option, arg[0], arg[1]);
	return NEXT(prctl)(option, arg[0], arg[1], arg[2], arg[3]);
}

HOOK(unshare);

static int wrap_unshare(int flags)
{
	before_unshare(flags);
	return NEXT(unshare)(flags);
}

HOOK(setns);

static int wrap_setns(int fd, int type)
{
	int err = NEXT(setns)(fd, type);

	if (!err)
		after_setns(type);
	return err;
}

HOOK(syscall);

static long wrap_syscall(long nr, ...)
{
	long arg[NR_ARGUMENTS], ret;

	TAKE_ARGUMENTS(arg, nr);
	if (nr == SYS_prctl)
		before_prctl((int)arg[0], arg[1], arg[2]);
	if (nr == SYS_unshare)
		before_unshare(arg[0]);

	/* libseccomp tries invalid calls of both modes, to see what the kernel has. */
	if (nr == SYS_seccomp && (int)arg[0] == SECCOMP_SET_MODE_STRICT && !(int)arg[1])
		before_seccomp(true);
	if (nr == SYS_seccomp && (int)arg[0] == SECCOMP_SET_MODE_FILTER && arg[2])
		before_seccomp(false);

	ret = watch_mapping_call(NEXT(syscall), nr, arg, &THIS_CALL);
	if (nr == SYS_setns && !ret)
		after_setns((int)arg[1]);
	return ret;
}
