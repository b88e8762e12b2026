// SPDX-License-Identifier: GPL-2.0
/*
 * The wrappers of the functions that allocate and free heap blocks.
 *
 * Each takes at most four arguments of a word each. The wrappers pass on four
 * whatever the function, which every ABI that Linux runs on allows. If one
 * function calls another, as realloc() may call malloc(), both are recorded,
 * and perf keeps the outer call's entry, which is the later.
 */
#include <string.h>

#include "preload.h"

#define PARAMETERS	uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d
#define CALL(hook)	(((uintptr_t (*)(PARAMETERS))(hook)->next)(a, b, c, d))

/* The library whose malloc_usable_size() this is; another's blocks it would misread. */
static size_t (*usable_size)(uintptr_t block);
static const struct link_map *usable_size_owner;

/* Before the hooks are installed. */
void heap_start(void)
{
	for (const struct link_map *map = first_module()->l_next; map && !usable_size;
	     map = map->l_next) {
		const struct module module = module_open(map);

		usable_size = module_find(&module, "malloc_usable_size");
		usable_size_owner = map;
	}
}

static __always_inline void obtained(uintptr_t block, size_t size, const struct call *call)
{
	if (block && size >= min_size)
		publish_allocation(ALLOC_BLOCK, (void *)block, size, call);
}

/* The allocator knows if a block is too small to have been recorded; we keep no table. */
static __always_inline bool giving_back(const struct hook *hook, uintptr_t block)
{
	if (!block ||
	    (min_size && hook->owner == usable_size_owner && usable_size(block) < min_size))
		return false;
	return publish(ALLOC_FREE, block, 0, 0);
}

/* @body sets ret from the arguments, a to d. FAMILY is a symbol that marks the library. */
#define DEFINE(id, symbol, body)						\
	static uintptr_t wrap_##id(PARAMETERS);					\
	HOOK_AS(id, symbol, .beside = FAMILY);					\
	static uintptr_t wrap_##id(PARAMETERS)					\
	{									\
		const struct hook *hook = &hook_##id;				\
		uintptr_t ret;							\
										\
		body;								\
		return ret;							\
	}

#define RETURNS_BLOCK(size) ({							\
	ret = CALL(hook);							\
	obtained(ret, size, &THIS_CALL);					\
})

#define STORES_BLOCK(size) ({							\
	ret = CALL(hook);							\
	if (!(int)ret)								\
		obtained(*(uintptr_t *)a, size, &THIS_CALL);			\
})

#define FREES_BLOCK ({								\
	giving_back(hook, a);							\
	ret = CALL(hook);							\
})

/* The old block must be given up before the call, which may yet fail and keep it. */
#define RESIZES(old, size, frees_if_null) ({					\
	bool told = giving_back(hook, old);					\
										\
	ret = CALL(hook);							\
	if (told && !ret && !(frees_if_null))					\
		publish(ALLOC_KEPT, old, 0, 0);					\
	obtained(ret, size, &THIS_CALL);					\
})

#define ALLOCATOR(name, size)	DEFINE(name, #name, RETURNS_BLOCK(size))
#define ALIGNER(name)		DEFINE(name, #name, STORES_BLOCK(c))
#define RELEASER(name)		DEFINE(name, #name, FREES_BLOCK)
#define RESIZER(name, size)	DEFINE(name, #name, RESIZES(a, size, (size) == 0))

#define FAMILY	"malloc"

/* C, up to C23. glibc's reallocarray() calls realloc(), but other allocators' need not. */
ALLOCATOR(malloc, a)
ALLOCATOR(calloc, a * b)
ALLOCATOR(memalign, b)
ALLOCATOR(aligned_alloc, b)
ALLOCATOR(valloc, a)
ALLOCATOR(pvalloc, a)
ALIGNER(posix_memalign)
RESIZER(realloc, b)
DEFINE(reallocarray, "reallocarray", RESIZES(a, b * c, !b || !c))
RELEASER(free)
RELEASER(cfree)
RELEASER(free_sized)
RELEASER(free_aligned_sized)

/* jemalloc */
ALLOCATOR(mallocx, a)
RESIZER(rallocx, b)
RELEASER(dallocx)
RELEASER(sdallocx)

/* It resizes in place, and returns the size that the block has now. */
DEFINE(xallocx, "xallocx", ({
	giving_back(hook, a);
	ret = CALL(hook);
	obtained(a, ret, &THIS_CALL);
}))

static int wrap_mallctl(const char *name, void *old, size_t *old_size, void *new, size_t size);
HOOK_AS(mallctl, "mallctl", .beside = FAMILY);

/* "arena.N.reset" and "arena.N.destroy" free all of an arena's blocks at once. */
static int wrap_mallctl(const char *name, void *old, size_t *old_size, void *new, size_t size)
{
	if (name && has_prefix(name, "arena.")) {
		const char *verb = name + strlen("arena.");

		parse_number(&verb, 10);
		if (!strcmp(verb, ".reset") || !strcmp(verb, ".destroy"))
			publish(ALLOC_FORGET, 0, 0, 0);
	}
	return NEXT(mallctl)(name, old, old_size, new, size);
}

/* tcmalloc. Its other names, such as tc_malloc() and tc_new(), are aliases of standard ones. */
ALLOCATOR(tc_malloc_skip_new_handler, a)
RELEASER(tc_free_sized)

/*
 * C++. A runtime's operators call malloc() and free(), and are left alone. Those
 * that come with an allocator need not.
 */
#if __SIZEOF_SIZE_T__ == 8
#define SIZE	"m"
#else
#define SIZE	"j"
#endif
#define ALIGN	"St11align_val_t"
#define NOTHROW	"RKSt9nothrow_t"

#define NEW(form, arguments)								\
	DEFINE(new##form, "_Znw" SIZE arguments, RETURNS_BLOCK(a))			\
	DEFINE(new_array##form, "_Zna" SIZE arguments, RETURNS_BLOCK(a))

#define DELETE(form, arguments)								\
	DEFINE(delete##form, "_ZdlPv" arguments, FREES_BLOCK)			\
	DEFINE(delete_array##form, "_ZdaPv" arguments, FREES_BLOCK)

NEW(_plain, "")
NEW(_nothrow, NOTHROW)
NEW(_aligned, ALIGN)
NEW(_aligned_nothrow, ALIGN NOTHROW)
DELETE(_plain, "")
DELETE(_nothrow, NOTHROW)
DELETE(_sized, SIZE)
DELETE(_aligned, ALIGN)
DELETE(_aligned_nothrow, ALIGN NOTHROW)
DELETE(_sized_aligned, SIZE ALIGN)

/* mimalloc, which need not be built to replace malloc() */
#undef FAMILY
#define FAMILY	"mi_usable_size"

ALLOCATOR(mi_malloc, a)
ALLOCATOR(mi_malloc_small, a)
ALLOCATOR(mi_malloc_aligned, a)
ALLOCATOR(mi_zalloc, a)
ALLOCATOR(mi_zalloc_small, a)
ALLOCATOR(mi_zalloc_aligned, a)
ALLOCATOR(mi_calloc, a * b)
ALLOCATOR(mi_calloc_aligned, a * b)
ALLOCATOR(mi_mallocn, a * b)
ALLOCATOR(mi_memalign, b)
ALLOCATOR(mi_aligned_alloc, b)
ALLOCATOR(mi_new, a)
ALLOCATOR(mi_new_n, a * b)
ALLOCATOR(mi_new_nothrow, a)
ALLOCATOR(mi_new_aligned, a)
ALLOCATOR(mi_new_aligned_nothrow, a)
ALLOCATOR(mi_heap_malloc, b)
ALLOCATOR(mi_heap_malloc_small, b)
ALLOCATOR(mi_heap_malloc_aligned, b)
ALLOCATOR(mi_heap_zalloc, b)
ALLOCATOR(mi_heap_zalloc_aligned, b)
ALLOCATOR(mi_heap_calloc, b * c)
ALLOCATOR(mi_heap_mallocn, b * c)
ALIGNER(mi_posix_memalign)
RESIZER(mi_realloc, b)
RESIZER(mi_reallocn, b * c)
RESIZER(mi_reallocarray, b * c)
RESIZER(mi_realloc_aligned, b)
RESIZER(mi_realloc_aligned_at, b)
RESIZER(mi_rezalloc, b)
RESIZER(mi_rezalloc_aligned, b)
RESIZER(mi_recalloc, b * c)
RESIZER(mi_recalloc_aligned, b * c)
RESIZER(mi_new_realloc, b)
RESIZER(mi_new_reallocn, b * c)
DEFINE(mi_reallocf, "mi_reallocf", RESIZES(a, b, true))
DEFINE(mi_heap_realloc, "mi_heap_realloc", RESIZES(b, c, false))
DEFINE(mi_heap_rezalloc, "mi_heap_rezalloc", RESIZES(b, c, false))
DEFINE(mi_heap_realloc_aligned, "mi_heap_realloc_aligned", RESIZES(b, c, false))
RELEASER(mi_free)
RELEASER(mi_cfree)
RELEASER(mi_free_size)
RELEASER(mi_free_aligned)
RELEASER(mi_free_size_aligned)

DEFINE(mi_heap_destroy, "mi_heap_destroy", ({
	publish(ALLOC_FORGET, 0, 0, 0);
	ret = CALL(hook);
}))
