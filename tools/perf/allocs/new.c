// SPDX-License-Identifier: GPL-2.0
/*
 * The wrappers of C++'s operators new and delete.
 *
 * A C++ runtime's operators call malloc() and free(), which do the recording.
 * jemalloc and tcmalloc bring operators that do not, and those are recorded
 * here. No state is held across a call of new, since it may throw.
 *
 * Each form takes at most three arguments of a word each. The wrappers pass on
 * three whatever the form, which every ABI that Linux runs on allows.
 */
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

#include "preload.h"

#if __SIZEOF_SIZE_T__ == 8
#define SIZE	"m"
#else
#define SIZE	"j"
#endif
#define ALIGN	"St11align_val_t"
#define NOTHROW	"RKSt9nothrow_t"

typedef void *(*new_fn)(size_t size, size_t arg2, size_t arg3);
typedef void (*delete_fn)(void *ptr, size_t arg2, size_t arg3);

/**
 * struct cxx_op - one form of new or delete
 * @name: mangled
 * @aligned: the second argument of this new is an alignment
 * @throws: this new must not return NULL
 * @next: what the program would have called, or NULL
 */
struct cxx_op {
	const char	*name;
	bool		aligned;
	bool		throws;
	void		*next;
};

/*
 * A C program that loads a C++ plugin has no operators after ours: the
 * plugin's runtime is local to it. Ours then stand in, on malloc() and free().
 * The choice is made once, so that a block is deleted as it was allocated.
 */
static void *next_op(struct cxx_op *op)
{
	static enum { UNKNOWN, PRESENT, ABSENT } runtime;

	if (op->next || runtime == ABSENT)
		return op->next;

	find_allocator();
	op->next = dlsym(RTLD_NEXT, op->name);
	if (runtime == UNKNOWN)
		runtime = op->next ? PRESENT : ABSENT;
	if (!op->next)
		dlerror();
	return op->next;
}

/* Only a C++ runtime can call the new-handler, or throw. */
static void *out_of_memory(struct cxx_op *op, size_t size, size_t arg2, size_t arg3)
{
	void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD) ?:
			dlopen("libc++.so.1", RTLD_LAZY | RTLD_NOLOAD);
	new_fn fn = runtime ? dlsym(runtime, op->name) : NULL;

	if (fn)
		return fn(size, arg2, arg3);
	if (op->throws)
		abort();
	return NULL;
}

static __always_inline void *wrap_new(struct cxx_op *op, size_t size, size_t arg2, size_t arg3,
				      struct call call)
{
	new_fn next = op->next ?: next_op(op);
	void *ptr;

	if (next && (size < min_size || !in_allocator((uintptr_t)next)))
		return next(size, arg2, arg3);

	if (!next) {
		ptr = op->aligned ? memalign(arg2, size ?: 1) : malloc(size ?: 1);
		return ptr ?: out_of_memory(op, size, arg2, arg3);
	}

	ptr = next(size, arg2, arg3);
	if (ptr && enter()) {
		note_alloc(ALLOC_BLOCK, ptr, size, call);
		leave();
	}
	return ptr;
}

static void wrap_delete(struct cxx_op *op, void *ptr, size_t arg2, size_t arg3)
{
	delete_fn next = op->next ?: next_op(op);

	if (!next) {
		free(ptr);
		return;
	}

	if (ptr && in_allocator((uintptr_t)next) && block_size(ptr) >= min_size && enter()) {
		note_release(ALLOC_FREE, ptr, 0, now());
		leave();
	}
	next(ptr, arg2, arg3);
}

#define NEW(form, mangled, ...)								\
	EXPORTED void *new_##form(size_t size, size_t arg2, size_t arg3) asm(mangled);	\
	void *new_##form(size_t size, size_t arg2, size_t arg3)				\
	{										\
		static struct cxx_op op = { .name = mangled, __VA_ARGS__ };		\
											\
		return wrap_new(&op, size, arg2, arg3, THIS_CALL);			\
	}

#define DELETE(form, mangled)								\
	EXPORTED void delete_##form(void *ptr, size_t arg2, size_t arg3) asm(mangled);	\
	void delete_##form(void *ptr, size_t arg2, size_t arg3)				\
	{										\
		static struct cxx_op op = { .name = mangled };				\
											\
		wrap_delete(&op, ptr, arg2, arg3);					\
	}

NEW(object, "_Znw" SIZE, .throws = true)
NEW(array, "_Zna" SIZE, .throws = true)
NEW(object_nothrow, "_Znw" SIZE NOTHROW)
NEW(array_nothrow, "_Zna" SIZE NOTHROW)
NEW(object_aligned, "_Znw" SIZE ALIGN, .aligned = true, .throws = true)
NEW(array_aligned, "_Zna" SIZE ALIGN, .aligned = true, .throws = true)
NEW(object_aligned_nothrow, "_Znw" SIZE ALIGN NOTHROW, .aligned = true)
NEW(array_aligned_nothrow, "_Zna" SIZE ALIGN NOTHROW, .aligned = true)

DELETE(object, "_ZdlPv")
DELETE(array, "_ZdaPv")
DELETE(object_nothrow, "_ZdlPv" NOTHROW)
DELETE(array_nothrow, "_ZdaPv" NOTHROW)
DELETE(object_sized, "_ZdlPv" SIZE)
DELETE(array_sized, "_ZdaPv" SIZE)
DELETE(object_aligned, "_ZdlPv" ALIGN)
DELETE(array_aligned, "_ZdaPv" ALIGN)
DELETE(object_aligned_nothrow, "_ZdlPv" ALIGN NOTHROW)
DELETE(array_aligned_nothrow, "_ZdaPv" ALIGN NOTHROW)
DELETE(object_sized_aligned, "_ZdlPv" SIZE ALIGN)
DELETE(array_sized_aligned, "_ZdaPv" SIZE ALIGN)
