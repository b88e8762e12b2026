/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libperf-allocs.so, which perf record --allocs preloads into its workload.
 *
 * The library is a guest in someone's program, which must behave as it does
 * alone. So it exports no symbol and needs no library: merely loaded, it changes
 * nothing, whichever C library or sanitizer is there. Before main(), start.c
 * decides whether it is safe to record, and only then hooks.c puts wrappers in
 * front of the functions that the program really uses.
 *
 * From then on the library takes no lock, allocates nothing, calls nothing that
 * the program can replace, and leaves errno and dlerror() alone. It makes no
 * system call while it records an allocation, unless the ring is full: see doze().
 * Every wrapper may be entered again from a signal handler, or be left by an
 * exception or a longjmp().
 */
#ifndef __PERF_ALLOCS_PRELOAD_H
#define __PERF_ALLOCS_PRELOAD_H

#include <link.h>
#include <linux/compiler.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <time.h>

#include "ring.h"

/* The one symbol that the library imports. Loaders other than glibc's lack it. */
#pragma weak _r_debug

/* Or the compiler would reach the library's own symbols through the GOT. */
#pragma GCC visibility push(hidden)

/* Other TLS models allocate on first use. */
#define THREAD_LOCAL	__thread __attribute__((tls_model("initial-exec")))
#define COUNT(array)	(sizeof(array) / sizeof((array)[0]))
#define SMALLEST_PAGE	4096

/**
 * struct call - where a wrapper was called from
 * @pc: its return address
 * @sp: the caller's stack pointer
 * @fp: the caller's frame pointer, or whatever else it keeps in that register
 */
struct call {
	uintptr_t pc, sp, fp;
};

/* Asking for the frame's address makes the wrapper save the caller's there. */
#define THIS_CALL ((struct call) {					\
	.pc = (uintptr_t)__builtin_return_address(0),			\
	.sp = (uintptr_t)__builtin_dwarf_cfa(),				\
	.fp = *(uintptr_t *)__builtin_frame_address(0),			\
})

/* start.c */
extern uintptr_t page_size;
extern const char *own_path;
extern char ***environment;
extern const char *single_threaded;

/* symbols.c */

#define elf_symbol	ElfW(Sym)

/**
 * struct module - the tables of a loaded program or library
 * @map: the loader's description
 * @symbols: its dynamic symbols
 * @names: their strings
 * @versions: their version numbers, or NULL
 * @gnu_hash: its hash table of that kind, or NULL
 * @hash: the older kind, or NULL
 */
struct module {
	const struct link_map	*map;
	elf_symbol		*symbols;
	const char		*names;
	const uint16_t		*versions;
	const uint32_t		*gnu_hash;
	const Elf_Symndx	*hash;
};

/**
 * struct libc - the C library's own functions, whatever the program has in their place
 * @syscall: syscall()
 * @errno_location: where errno is
 * @clock_gettime: clock_gettime()
 * @dl_iterate_phdr: dl_iterate_phdr(), which takes a lock: for use before main()
 * @find_object: _dl_find_object(), which takes none
 * @register_atfork: what pthread_atfork() calls
 * @pthread_self: pthread_self()
 * @pthread_getcpuclockid: pthread_getcpuclockid()
 * @pthread_attr_init: pthread_attr_init()
 * @pthread_attr_getstacksize: pthread_attr_getstacksize()
 * @getpagesize: getpagesize()
 * @shmat: shmat(), which not every architecture has as a system call
 * @shmdt: shmdt()
 * @mmap: mmap(), likewise
 * @stat: fstatat64(), whose structure is not the kernel's everywhere
 */
extern struct libc {
	long (*syscall)(long nr, ...);
	int *(*errno_location)(void);
	int (*clock_gettime)(clockid_t clock, struct timespec *now);
	int (*dl_iterate_phdr)(int (*fn)(struct dl_phdr_info *, size_t, void *), void *arg);
	int (*find_object)(void *addr, void *result);
	int (*register_atfork)(void (*before)(void), void (*parent)(void), void (*child)(void),
			       void *handle);
	pthread_t (*pthread_self)(void);
	int (*pthread_getcpuclockid)(pthread_t thread, clockid_t *clock);
	int (*pthread_attr_init)(pthread_attr_t *attr);
	int (*pthread_attr_getstacksize)(const pthread_attr_t *attr, size_t *size);
	int (*getpagesize)(void);
	void *(*shmat)(int id, const void *addr, int flags);
	int (*shmdt)(const void *addr);
	void *(*mmap)(void *addr, size_t size, int prot, int flags, int fd, off_t offset);
	int (*stat)(int dir, const char *path, void *st, int flags);
} libc;

struct link_map *first_module(void);
uintptr_t dynamic_value(const struct link_map *map, long tag);
void *dynamic_address(const struct link_map *map, long tag);
struct module module_open(const struct link_map *map);
size_t module_nr_symbols(const struct module *module);
void *module_find(const struct module *module, const char *name);
void *find_anywhere(const char *name);
enum alloc_miss find_libc(void);

/* hooks.c */

/**
 * struct hook - a function that may get a wrapper
 * @name: its symbol
 * @wrapper: what is to be called in its place
 * @beside: a symbol that its library must have too, or NULL. Any other library's
 *	function of that name may mean something else, and take other arguments
 * @next: the function, once found
 * @owner: the library that has it
 */
struct hook {
	const char		*name;
	void			*wrapper;
	const char		*beside;
	void			*next;
	const struct link_map	*owner;
};

/* The linker collects these in one array. */
#define HOOK_AS(id, symbol, ...)							\
	static struct hook hook_##id __attribute__((used, section("hooks"), aligned(8))) = {	\
		.name = symbol, .wrapper = wrap_##id, __VA_ARGS__			\
	}

/*
 * These declare the wrapper of a function that libc's headers declare, to be defined
 * after it: of libc's own, or of the first that the loader finds.
 */
#define HOOK(name)								\
	static typeof(name) wrap_##name;					\
	HOOK_AS(name, #name, .beside = "gnu_get_libc_version")
#define HOOK_FIRST(name)	static typeof(name) wrap_##name; HOOK_AS(name, #name)
#define NEXT(name)	((typeof(wrap_##name) *)hook_##name.next)

bool install_hooks(void);
bool in_allocator(uintptr_t addr);

/* writer.c */
extern struct alloc_ring *ring;
extern size_t min_size;

bool writer_start(struct alloc_ring *attached);
bool publish(enum alloc_kind kind, uintptr_t addr, size_t size, uint64_t detail);
bool publish_for(pid_t pid, enum alloc_kind kind, uint64_t addr, uint64_t size, uint64_t detail);
void stop_recording(enum alloc_miss why);
void disown_children(enum alloc_miss why);
bool children_are_disowned(void);
bool is_recording(void);
pid_t recorded_pid(void);
pid_t own_tid(void);

/* chains.c */
void publish_allocation(enum alloc_kind kind, const void *addr, size_t size,
			const struct call *call);

/* rules.c */

/**
 * struct frame_rule - how to get from a frame to its caller's
 * @size: the caller's stack pointer, less this frame's stack or frame pointer;
 *	0 if there is no way
 * @saved_fp: how far below the caller's stack pointer its frame pointer was
 *	saved; 0 if that is still in the register
 * @from_fp: @size is from the frame pointer
 */
struct frame_rule {
	uint32_t	size;
	uint16_t	saved_fp;
	bool		from_fp;
};

extern unsigned long unloading;
struct frame_rule find_frame_rule(uintptr_t return_address);

/* heap.c */
void heap_start(void);

/* mappings.c */
long watch_mapping_call(long (*next)(long nr, ...), long nr, const long *arg,
			const struct call *call);

/* exec.c */
void blank_own_path(char * const *envp);

/* sandbox.c */
extern int confined;
extern uint64_t perfs_filters;
bool has_own_filters(void);

/* thread.c */

/* The part of the calling thread's stack that is sure to exist, or nothing. */
extern THREAD_LOCAL struct stack {
	uintptr_t low, high;
} own_stack;

void threads_start(char **argv);
void publish_tls(void);

/* runtime.c */
extern THREAD_LOCAL void **abort_to;
bool has_prefix(const char *text, const char *prefix);
const char *last_part(const char *path);
uint64_t parse_number(const char **text, unsigned int base);

#pragma GCC visibility pop

#endif /* __PERF_ALLOCS_PRELOAD_H */
