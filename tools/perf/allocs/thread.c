// SPDX-License-Identifier: GPL-2.0
/* Where each thread's stack and thread-local storage are. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>

#include "preload.h"

/* The head of the thread control block, which holds the stack protector's canary. */
#define TCB_HEAD_SIZE	64
#define MAX_TLS_MODULES	128

struct thread_start {
	void *(*fn)(void *arg);
	void *arg;
};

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
		if (info->dlpi_phdr[i].p_type != PT_TLS || nr_tls == MAX_TLS_MODULES)
			continue;
		tls[nr_tls].offset = (uintptr_t)info->dlpi_tls_data - pthread_self();
		tls[nr_tls++].size = info->dlpi_phdr[i].p_memsz;
	}
	return 0;
}

/* Once, at the start. Later, a fork() can leave the lock of dl_iterate_phdr() held for ever. */
void find_tls(void)
{
	dl_iterate_phdr(add_module_tls, NULL);
}

/* Called between enter() and leave(). */
void note_tls(void)
{
	char *self = (char *)pthread_self();

	for (int i = 0; i < nr_tls; i++)
		note_thread_area(ALLOC_TLS, self + tls[i].offset, tls[i].size);
	note_thread_area(ALLOC_TLS, self, TCB_HEAD_SIZE);
}

static noinline void note_thread(void)
{
	int saved_errno = errno;
	pthread_attr_t attr;
	size_t size;
	void *stack;

	if (!pthread_getattr_np(pthread_self(), &attr)) {
		if (!pthread_attr_getstack(&attr, &stack, &size))
			note_thread_area(ALLOC_STACK, stack, size);
		pthread_attr_destroy(&attr);
	}
	note_tls();
	errno = saved_errno;
}

static void *start_thread(void *arg)
{
	struct thread_start start = *(struct thread_start *)arg;
	bool entered = enter();

	free(arg);
	if (entered) {
		note_thread();
		leave();
	}
	return start.fn(start.arg);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attr,
			    void *(*fn)(void *arg), void *arg)
{
	static typeof(pthread_create) *next;
	struct thread_start *start = NULL;
	int err = EAGAIN;

	if (!next)
		next = dlsym(RTLD_NEXT, "pthread_create");
	if (!next)
		return err;

	/* An allocator's own threads must not call it as they start. */
	if (!in_allocator(THIS_CALL.pc) && enter()) {
		start = malloc(sizeof(*start));
		leave();
	}
	if (!start)
		return next(thread, attr, fn, arg);

	*start = (struct thread_start) { .fn = fn, .arg = arg };
	err = next(thread, attr, start_thread, start);
	if (err)
		free(start);
	return err;
}
