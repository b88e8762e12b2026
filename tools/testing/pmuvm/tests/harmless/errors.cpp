// SPDX-License-Identifier: GPL-2.0
// errno and dlerror() outlast the first use, and the second, of each function that is wrapped.
#include <cerrno>
#include <dlfcn.h>
#include <fcntl.h>
#include <initializer_list>
#include <malloc.h>
#include <new>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "table.h"

static void *volatile block;
static volatile size_t too_much = -4096;

template <typename Action> static void probe(const char *what, Action action)
{
	for (int round = 0; round < 2; round++) {
		// A message that has been fetched stays valid, and one that has not is still due.
		CHECK(!dlopen("/no/such/plugin.so", RTLD_NOW));
		const char *fetched = round ? nullptr : dlerror();

		errno = EDOM;
		action();
		int after = errno;

		printf("%s: %d, %s\n", what, after, fetched ?: dlerror() ?: "no message");
	}
}

#define PROBE(...) probe(#__VA_ARGS__, [] { __VA_ARGS__; })

static void *idle(void *)
{
	return nullptr;
}

int main()
{
	constexpr std::align_val_t wide{128};

	printf("at the start: %d, %s\n", errno, dlerror() ?: "no message");
	PROBE(block = operator new(5000); operator delete(block));
	PROBE(block = operator new[](5000); operator delete[](block, 5000));
	PROBE(block = operator new(5000, std::nothrow); operator delete(block, 5000));
	PROBE(block = operator new(5000, wide); operator delete(block, wide));
	PROBE(block = operator new[](5000, wide, std::nothrow); operator delete[](block, wide));
	PROBE(block = operator new(too_much, std::nothrow));
	PROBE(block = malloc(5000); block = realloc(block, 9000); free(block));
	PROBE(block = malloc(too_much));
	PROBE(block = calloc(50, 100); CHECK(!realloc(block, too_much)));
	PROBE(block = reallocarray(nullptr, too_much, too_much));
	PROBE(block = memalign(64, 5000); block = aligned_alloc(64, 6400); block = valloc(5000));
	PROBE(void *to; CHECK(posix_memalign(&to, 3, 5000) == EINVAL));
	PROBE(block = mmap(nullptr, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	      block = mremap(block, PAGE, 9 * PAGE, MREMAP_MAYMOVE); munmap(block, 9 * PAGE));
	PROBE(mmap(nullptr, PAGE, PROT_READ, MAP_PRIVATE, -1, 0));
	PROBE(munmap((void *)1, PAGE));
	PROBE(pthread_t id; pthread_create(&id, nullptr, idle, nullptr); pthread_join(id, nullptr));
	PROBE(pid_t child = fork(); if (!child) _exit(errno != EDOM); reap(child));
	PROBE(execl("/no/such/program", "program", nullptr));
	setenv("PATH", "/no/such/directory:/usr/bin", 1);
	PROBE(execlp("no-such-program", "program", nullptr));
	PROBE(execl("/dev/null", "program", nullptr));
	PROBE(syscall(SYS_getpid); prctl(PR_GET_DUMPABLE));
	PROBE(syscall(SYS_close, -1));

	printf("the first free descriptor: %d\n", open("/", O_RDONLY));
	// A program that finds one of these believes that it has that allocator.
	for (const char *name : { "mallocx", "mallctl", "tc_malloc", "mi_malloc", "free_sized" })
		printf("%s: %d\n", name, !!dlsym(RTLD_DEFAULT, name));
	CHECK(dlsym(RTLD_DEFAULT, "free") == (void *)free);
	use_table();
}
