// SPDX-License-Identifier: GPL-2.0
// Waits for threads that allocate, at each time when the loader holds one of its locks.
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <thread>
#include <vector>

#include "table.h"

static void *work(void *)
{
	struct alignas(256) wide { char bytes[1024]; };
	std::vector<wide> aligned(8);
	std::vector<char> plain(5000);

	munmap(mmap(nullptr, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), PAGE);
	std::thread(use_table).join();
	return nullptr;
}

// Not std::thread, or this thread, which may take the lock again, would be the first to use new.
static void wait_for_a_thread()
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, nullptr, work, nullptr) && !pthread_join(thread, nullptr));
	puts("joined");
}

static struct pool {
	pool() { wait_for_a_thread(); }
	~pool() { wait_for_a_thread(); }
} pool;

extern "C" void run()
{
	dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return wait_for_a_thread(), 1; },
			nullptr);
}
