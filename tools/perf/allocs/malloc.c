// SPDX-License-Identifier: GPL-2.0
/* The wrappers of malloc() and its relatives, and of mmap() and its. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "preload.h"

/* What the program would have called without this library. */
static struct {
	typeof(malloc)		*malloc;
	typeof(calloc)		*calloc;
	typeof(realloc)		*realloc;
	typeof(free)		*free;
	typeof(memalign)	*memalign;
	typeof(aligned_alloc)	*aligned_alloc;
	typeof(posix_memalign)	*posix_memalign;
	typeof(valloc)		*valloc;
	typeof(pvalloc)		*pvalloc;
	typeof(mmap)		*mmap;
	typeof(mmap64)		*mmap64;
	typeof(munmap)		*munmap;
	typeof(mremap)		*mremap;
} next;

static uintptr_t allocator_start, allocator_end;

static size_t unknown_size(void *ptr __maybe_unused)
{
	return SIZE_MAX;
}

/*
 * At least the size that a block was allocated with. It tells free() that a
 * block cannot have been recorded, without a table to pollute the caches.
 */
size_t (*block_size)(void *ptr) = unknown_size;

/* Whether @addr is in the code of the library that provides malloc(). */
bool in_allocator(uintptr_t addr)
{
	return addr >= allocator_start && addr < allocator_end;
}

static int find_allocator_text(struct dl_phdr_info *info, size_t size __maybe_unused,
			       void *data __maybe_unused)
{
	for (int i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) seg = info->dlpi_phdr[i];
		uintptr_t start = info->dlpi_addr + seg.p_vaddr;

		if (seg.p_type == PT_LOAD && (uintptr_t)next.malloc - start < seg.p_memsz) {
			allocator_start = start;
			allocator_end = start + seg.p_memsz;
			return 1;
		}
	}
	return 0;
}

#define FIND(name) ({ next.name = dlsym(RTLD_NEXT, #name); })

/*
 * This first runs before the program has threads. Return: false in a call from
 * dlsym() itself, which in older C libraries tries calloc() and copes without.
 */
bool find_allocator(void)
{
	static enum { NOT_YET, LOOKING, FOUND } state;
	void *usable_size;

	if (state != NOT_YET)
		return state == FOUND;

	state = LOOKING;
	FIND(malloc);
	FIND(calloc);
	FIND(realloc);
	FIND(free);
	FIND(memalign);
	FIND(aligned_alloc);
	FIND(posix_memalign);
	FIND(valloc);
	FIND(pvalloc);
	FIND(mmap);
	FIND(mmap64);
	FIND(munmap);
	FIND(mremap);
	usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");

	/* One allocator's malloc_usable_size() would misread another's blocks. */
	dl_iterate_phdr(find_allocator_text, NULL);
	if (in_allocator((uintptr_t)usable_size))
		block_size = usable_size;
	state = FOUND;
	return true;
}

/* Evaluates @alloc, which returns a block of @size bytes or NULL, and records that block. */
#define RECORDED(alloc, size, call) ({					\
	size_t __size = (size);						\
	bool __record = __size >= min_size && enter();			\
	void *__ptr = find_allocator() ? (alloc) : NULL;		\
									\
	if (__record) {							\
		if (__ptr)						\
			note_alloc(ALLOC_BLOCK, __ptr, __size, call);	\
		leave();						\
	}								\
	__ptr;								\
})

/* Most calls are for small blocks. The slow paths are apart, so those cost a test and a jump. */

static noinline void *recorded_malloc(size_t size, struct call call)
{
	return RECORDED(next.malloc(size), size, call);
}

EXPORTED void *malloc(size_t size)
{
	if (size < min_size)
		return next.malloc(size);
	return recorded_malloc(size, THIS_CALL);
}

static noinline void recorded_free(void *ptr)
{
	if (!find_allocator())
		return;

	if (enter()) {
		note_release(ALLOC_FREE, ptr, 0, now());
		leave();
	}
	next.free(ptr);
}

EXPORTED void free(void *ptr)
{
	if (!ptr)
		return;
	if (block_size(ptr) < min_size)
		next.free(ptr);
	else
		recorded_free(ptr);
}

static noinline void *recorded_realloc(void *old, size_t size, struct call call)
{
	bool old_is_known;
	uint64_t before;
	void *ptr;

	if (!enter())
		return find_allocator() ? next.realloc(old, size) : NULL;

	old_is_known = old && block_size(old) >= min_size;
	before = now();
	ptr = next.realloc(old, size);
	/* A failure leaves the old block alone; a size of 0 is no failure. */
	if (old_is_known && (ptr || !size))
		note_release(ALLOC_FREE, old, 0, before);
	if (ptr && size >= min_size)
		note_alloc(ALLOC_BLOCK, ptr, size, call);
	leave();
	return ptr;
}

EXPORTED void *realloc(void *old, size_t size)
{
	if (size < min_size && (!old || block_size(old) < min_size))
		return next.realloc(old, size);
	return recorded_realloc(old, size, THIS_CALL);
}

EXPORTED void *calloc(size_t count, size_t size)
{
	/* If the product wraps around, the allocator fails the call. */
	if (count * size < min_size)
		return next.calloc(count, size);
	return RECORDED(next.calloc(count, size), count * size, THIS_CALL);
}

EXPORTED void *memalign(size_t align, size_t size)
{
	return RECORDED(next.memalign(align, size), size, THIS_CALL);
}

EXPORTED void *aligned_alloc(size_t align, size_t size)
{
	return RECORDED(next.aligned_alloc(align, size), size, THIS_CALL);
}

EXPORTED int posix_memalign(void **ptr, size_t align, size_t size)
{
	int err = ENOMEM;

	RECORDED(({ err = next.posix_memalign(ptr, align, size); err ? NULL : *ptr; }),
		 size, THIS_CALL);
	return err;
}

EXPORTED void *valloc(size_t size)
{
	return RECORDED(next.valloc(size), size, THIS_CALL);
}

EXPORTED void *pvalloc(size_t size)
{
	return RECORDED(next.pvalloc(size), size, THIS_CALL);
}

/* What an allocator maps is its heap, which goes by the blocks in it. */
static bool enter_mapping(struct call call)
{
	return !in_allocator(call.pc) && enter();
}

static void *mapped(void *addr, size_t size, int flags, struct call call)
{
	if (addr == MAP_FAILED || !(flags & (MAP_ANONYMOUS | MAP_FIXED)) || !enter_mapping(call))
		return addr;

	/* A file goes by its name, but may have replaced memory that had a site. */
	if (flags & MAP_ANONYMOUS)
		note_alloc(ALLOC_MAP, addr, size, call);
	else
		note_release(ALLOC_UNMAP, addr, size, now());
	leave();
	return addr;
}

EXPORTED void *mmap(void *addr, size_t size, int prot, int flags, int fd, off_t offset)
{
	find_allocator();
	return mapped(next.mmap(addr, size, prot, flags, fd, offset), size, flags, THIS_CALL);
}

EXPORTED void *mmap64(void *addr, size_t size, int prot, int flags, int fd, off64_t offset)
{
	find_allocator();
	return mapped(next.mmap64(addr, size, prot, flags, fd, offset), size, flags, THIS_CALL);
}

EXPORTED int munmap(void *addr, size_t size)
{
	find_allocator();
	if (enter_mapping(THIS_CALL)) {
		note_release(ALLOC_UNMAP, addr, size, now());
		leave();
	}
	return next.munmap(addr, size);
}

EXPORTED void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	void *addr = NULL;
	uint64_t before;
	va_list args;

	va_start(args, flags);
	if (flags & ~MREMAP_MAYMOVE)
		addr = va_arg(args, void *);
	va_end(args);

	find_allocator();
	if (!enter_mapping(THIS_CALL))
		return next.mremap(old, old_size, size, flags, addr);

	before = now();
	addr = next.mremap(old, old_size, size, flags, addr);
	if (addr != MAP_FAILED) {
		note_release(ALLOC_MOVE_FROM, old, old_size, before);
		note_alloc(ALLOC_MOVE_TO, addr, size, THIS_CALL);
	}
	leave();
	return addr;
}
