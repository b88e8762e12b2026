// SPDX-License-Identifier: GPL-2.0
/* The wrappers of the functions that map and unmap memory. */
#include <stdarg.h>
#include <sys/mman.h>

#include "preload.h"

static size_t whole_pages(size_t size)
{
	return (size + page_size - 1) & -page_size;
}

/*
 * A coroutine's stack may be cut from the thread's own, with a guard page above
 * it that junk could lead the unwinder into. So only what lies above the highest
 * guard is still sure to be there.
 */
static void protecting(uintptr_t addr, size_t size, int prot)
{
	uintptr_t end = addr + whole_pages(size);

	if (!(prot & PROT_READ) && addr < own_stack.high && end > own_stack.low)
		own_stack.low = end < own_stack.high ? end : own_stack.high;
}

/*
 * A file goes by its name, and what an allocator maps by the blocks in it. But
 * either may have taken the place of memory that had a site.
 */
static void *mapped(void *addr, size_t size, int prot, int flags, const struct call *call)
{
	if (addr == MAP_FAILED)
		return addr;

	protecting((uintptr_t)addr, size, prot);
	if (flags & MAP_ANONYMOUS && !in_allocator(call->pc))
		publish_allocation(ALLOC_MAP, addr, size, call);
	else
		publish(ALLOC_UNMAP, (uintptr_t)addr, whole_pages(size), 0);
	return addr;
}

/* The kernel refuses an address that is not a page's, and then all stays as it was. */
static void unmapping(enum alloc_kind kind, void *addr, size_t size)
{
	if (!((uintptr_t)addr % page_size))
		publish(kind, (uintptr_t)addr, whole_pages(size), 0);
}

/* If the call has failed, the memory moves back to where it was. */
static void *moved(void *addr, size_t size, void *old, size_t old_size, const struct call *call)
{
	if (addr != MAP_FAILED)
		publish_allocation(ALLOC_MOVE_TO, addr, size, call);
	else if (!((uintptr_t)old % page_size))
		publish(ALLOC_KEPT, (uintptr_t)old, old_size, 0);
	return addr;
}

/* An allocator may have these too. Its callers are the sites, so it gets the wrappers. */
HOOK_FIRST(mmap);

static void *wrap_mmap(void *addr, size_t size, int prot, int flags, int fd, off_t offset)
{
	return mapped(NEXT(mmap)(addr, size, prot, flags, fd, offset), size, prot, flags,
		      &THIS_CALL);
}

HOOK_FIRST(mmap64);

static void *wrap_mmap64(void *addr, size_t size, int prot, int flags, int fd, off64_t offset)
{
	return mapped(NEXT(mmap64)(addr, size, prot, flags, fd, offset), size, prot, flags,
		      &THIS_CALL);
}

HOOK_FIRST(munmap);

static int wrap_munmap(void *addr, size_t size)
{
	unmapping(ALLOC_UNMAP, addr, size);
	return NEXT(munmap)(addr, size);
}

HOOK_FIRST(mremap);

static void *wrap_mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	void *addr = NULL;
	va_list args;

	va_start(args, flags);
	if (flags & ~MREMAP_MAYMOVE)
		addr = va_arg(args, void *);
	va_end(args);

	unmapping(ALLOC_MOVE_FROM, old, old_size);
	return moved(NEXT(mremap)(old, old_size, size, flags, addr), size, old, old_size,
		     &THIS_CALL);
}

HOOK(mprotect);

static int wrap_mprotect(void *addr, size_t size, int prot)
{
	protecting((uintptr_t)addr, size, prot);
	return NEXT(mprotect)(addr, size, prot);
}

/**
 * watch_mapping_call - make a system call for syscall(), and record it if it is one of the above
 * @next: the real syscall()
 * @nr: the call's number
 * @arg: its six arguments
 * @call: where it comes from
 *
 * Return: as syscall().
 */
long watch_mapping_call(long (*next)(long nr, ...), long nr, const long *arg,
			const struct call *call)
{
	long ret;

	if (nr == SYS_mprotect)
		protecting(arg[0], arg[1], arg[2]);
	if (nr == SYS_munmap || nr == SYS_mremap)
		unmapping(nr == SYS_munmap ? ALLOC_UNMAP : ALLOC_MOVE_FROM, (void *)arg[0], arg[1]);

	ret = next(nr, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);

	if (nr == SYS_mremap)
		moved((void *)ret, arg[2], (void *)arg[0], arg[1], call);
#if defined(SYS_mmap2)
	if (nr == SYS_mmap2)
#else
	if (nr == SYS_mmap)
#endif
		mapped((void *)ret, arg[1], arg[2], arg[3], call);
	return ret;
}
