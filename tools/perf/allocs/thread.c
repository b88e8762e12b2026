// SPDX-License-Identifier: GPL-2.0
/* Where each thread's stack and thread-local storage are. */
#include <sys/resource.h>

#include "preload.h"

/* The head of the thread control block, which holds the stack protector's canary. */
#define TCB_HEAD_SIZE	64
#define MAX_TLS_MODULES	128
#define MAX_STARTING	1024
/* The kernel keeps other mappings at least this far from the top of the first stack. */
#define FIRST_STACK_GAP	(128UL << 20)

/**
 * struct thread_start - what a thread that is being created needs to know
 * @taken: this place is in use
 * @fn: the program's function
 * @arg: its argument
 * @stack_size: as the thread was asked to have
 */
struct thread_start {
	bool	taken;
	void	*(*fn)(void *arg);
	void	*arg;
	size_t	stack_size;
};

THREAD_LOCAL struct stack own_stack;

/* Not on the heap: a thread that frees anything is given an arena of 64 MiB. */
static struct thread_start starting[MAX_STARTING];

/* The modules' static TLS, which lies as far from pthread_self() in every thread. */
static struct {
	uintptr_t offset;
	size_t size;
} tls[MAX_TLS_MODULES];
static int nr_tls;

static int add_module_tls(struct dl_phdr_info *info, size_t size __maybe_unused,
			  void *data __maybe_unused)
{
	for (int i = 0; info->dlpi_tls_data && i < info->dlpi_phnum; i++) {
		if (info->dlpi_phdr[i].p_type != PT_TLS || nr_tls == MAX_TLS_MODULES ||
		    info->dlpi_name == own_path)
			continue;
		tls[nr_tls].offset = (uintptr_t)info->dlpi_tls_data - libc.pthread_self();
		tls[nr_tls++].size = info->dlpi_phdr[i].p_memsz;
	}
	return 0;
}

/* In the first thread, above whose frames @argv lies. */
void threads_start(char **argv)
{
	struct rlimit64 limit = {};

	libc.dl_iterate_phdr(add_module_tls, NULL);

	/* The arguments and the environment come out of the limit, and take a quarter at most. */
	libc.syscall(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
	if (limit.rlim_cur > FIRST_STACK_GAP)
		limit.rlim_cur = FIRST_STACK_GAP;
	own_stack.high = (uintptr_t)argv;
	own_stack.low = own_stack.high - limit.rlim_cur / 4 * 3;
}

void publish_tls(void)
{
	uintptr_t self = libc.pthread_self();
	pid_t tid = own_tid();

	for (int i = 0; i < nr_tls; i++)
		publish(ALLOC_TLS, self + tls[i].offset, tls[i].size, tid);
	publish(ALLOC_TLS, self, TCB_HEAD_SIZE, tid);
}

/*
 * A thread's descriptor lies in the top page of the memory for its stack, whether
 * that is glibc's or the program's. To be sure, leave a page out at the bottom.
 */
static noinline struct thread_start begin_thread(struct thread_start *place)
{
	const struct thread_start start = *place;
	uintptr_t self = libc.pthread_self();

	__atomic_store_n(&place->taken, false, __ATOMIC_RELEASE);

	own_stack = (struct stack) { self - start.stack_size + page_size, self };
	publish(ALLOC_STACK, own_stack.low, own_stack.high - own_stack.low, own_tid());
	publish_tls();
	return start;
}

/* This ends in a jump, so that the thread's backtraces are as they would be. */
static void *start_thread(void *place)
{
	const struct thread_start start = begin_thread(place);

	return start.fn(start.arg);
}

static struct thread_start *take_place(void)
{
	for (size_t i = 0; i < COUNT(starting); i++) {
		if (!__atomic_exchange_n(&starting[i].taken, true, __ATOMIC_ACQUIRE))
			return &starting[i];
	}
	return NULL;
}

HOOK(pthread_create);

static int wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attr,
			       void *(*fn)(void *arg), void *arg)
{
	struct thread_start *start = is_recording() ? take_place() : NULL;
	pthread_attr_t defaults;
	int err;

	if (!start)
		return NEXT(pthread_create)(thread, attr, fn, arg);

	/* Attributes that are only initialised own nothing, and give the default size. */
	libc.pthread_attr_init(&defaults);
	libc.pthread_attr_getstacksize(attr ?: &defaults, &start->stack_size);
	start->fn = fn;
	start->arg = arg;

	err = NEXT(pthread_create)(thread, attr, start_thread, start);
	if (err)
		__atomic_store_n(&start->taken, false, __ATOMIC_RELEASE);
	return err;
}
