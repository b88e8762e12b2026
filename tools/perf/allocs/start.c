// SPDX-License-Identifier: GPL-2.0
/* Deciding, before main(), whether it is safe to record this process. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "preload.h"

uintptr_t page_size;
const char *own_path;
char ***environment;
const char *single_threaded;

static struct link_map *own_module(void)
{
	struct link_map *map = first_module();

	while (map && map->l_ld != _DYNAMIC)
		map = map->l_next;
	return map;
}

/* It would take the addresses in the ring for pointers, and so find no leak. */
static bool under_valgrind(void)
{
	for (const struct link_map *map = first_module(); map; map = map->l_next) {
		if (has_prefix(last_part(map->l_name), "vgpreload_core"))
			return true;
	}
	return false;
}

/* Without /proc there is no telling, and then a sandbox is the likeliest reason. */
static bool in_namespace(const char *link, uint64_t wanted)
{
	struct stat64 st;

	return (libc.stat(AT_FDCWD, link, &st, 0) ? 0 : st.st_ino) == wanted;
}

/* The ring counts against the limit, and the program may need nearly all of that. */
static bool has_room(void)
{
	struct rlimit64 limit = { RLIM64_INFINITY };

	libc.syscall(SYS_prlimit64, 0, RLIMIT_AS, NULL, &limit);
	return limit.rlim_cur / 8 >= sizeof(*ring);
}

/* Return: the next of the numbers in ALLOC_RING_ENV. */
static uint64_t next_field(const char **text)
{
	uint64_t number = parse_number(text, 16);

	*text += **text == ':';
	return number;
}

/*
 * Until the filters have been counted, this makes only the system calls that the
 * loader has just made.
 */
static enum alloc_miss attach(const char *setting)
{
	uint64_t id = next_field(&setting), cookie = next_field(&setting);
	enum alloc_miss why = MISS_NONE;
	struct alloc_ring *found;

	perfs_filters = next_field(&setting);
	if (has_own_filters())
		return MISS_SECCOMP;
	if (!in_namespace("/proc/self/ns/pid", next_field(&setting)))
		return MISS_PID_NAMESPACE;
	if (!has_room())
		return MISS_NO_ROOM;

	/* In another IPC namespace, or after perf has gone, the id may be something else's. */
	found = libc.shmat(id, NULL, 0);
	if (found == MAP_FAILED)
		return MISS_RING;

	if (found->magic != ALLOC_RING_MAGIC || found->cookie != cookie)
		why = MISS_RING;
	else if (found->clock != ALLOC_CLOCK_TSC &&
		 !in_namespace("/proc/self/ns/time", found->time_ns))
		why = MISS_TIME_NAMESPACE;
	else if (!writer_start(found))
		why = MISS_UNKNOWN;

	if (why)
		libc.shmdt(found);
	return why;
}

/* See ALLOC_NOTE_OFFSET. */
static void leave_note(enum alloc_miss why)
{
	int fd = libc.syscall(SYS_openat, AT_FDCWD, own_path, O_RDONLY | O_CLOEXEC);
	void *note = libc.mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd,
			       ALLOC_NOTE_OFFSET + why * ALLOC_NOTE_STEP);

	libc.syscall(SYS_close, fd);
	if (note != MAP_FAILED)
		libc.syscall(SYS_munmap, note, 1);
}

static enum alloc_miss enter_process(char **argv, char **envp)
{
	const struct module program = module_open(first_module());
	const char *setting = NULL;
	enum alloc_miss why;

	if (under_valgrind())
		return MISS_VALGRIND;

	/*
	 * Only one library can be first. If libc has set its environment, others have
	 * run, and may have threads, or have kept the address of the real free().
	 */
	if (*environment)
		return MISS_NOT_FIRST;

	page_size = libc.getpagesize();
	for (; *envp; envp++) {
		if (has_prefix(*envp, ALLOC_RING_ENV "="))
			setting = *envp + sizeof(ALLOC_RING_ENV);
	}

	why = setting ? attach(setting) : MISS_ENVIRONMENT;
	if (why)
		return why;

	single_threaded = find_anywhere("__libc_single_threaded");
	threads_start(argv);
	heap_start();

	publish(ALLOC_START, (uintptr_t)ring, sizeof(*ring), 0);
	publish_tls();
	if (module_find(&program, "malloc"))
		publish(ALLOC_OWN_MALLOC, 0, 0, 0);
	if (!install_hooks())
		stop_recording(MISS_PROTECTED);
	return MISS_NONE;
}

/*
 * The library is linked with -z initfirst, to see what other constructors
 * allocate. Only glibc passes these arguments, so they are not used before it
 * has been found.
 */
static void __attribute__((constructor)) start(int argc, char **argv, char **envp)
{
	enum alloc_miss why = find_libc();
	struct link_map *self = own_module();
	int saved_errno;

	if (why == MISS_OTHER_LIBC || !self)
		return;
	own_path = self->l_name;
	environment = find_anywhere("__environ");
	saved_errno = *libc.errno_location();

	/*
	 * A sanitizer is an allocator that watches the process's every mapping. ASan
	 * also refuses to run behind another library, unless that has no name.
	 */
	if (find_anywhere("__interceptor_malloc")) {
		self->l_name += strlen(self->l_name);
		why = MISS_SANITIZER;
	}

	/*
	 * QEMU runs a program with no exec, and hands it the environment. That one's
	 * loader would complain, or else the library would record emulated addresses.
	 */
	if (argc && has_prefix(last_part(argv[0]), "qemu-"))
		blank_own_path(envp);

	why = why ?: enter_process(argv, envp);
	if (why)
		leave_note(why);
	*libc.errno_location() = saved_errno;
}
