/* SPDX-License-Identifier: GPL-2.0 */
/* What allocators offer beyond malloc(). A function that none of those loaded has is null. */
#include <stddef.h>

#define if_loaded	__attribute__((weak))

if_loaded void *mallocx(size_t size, int flags);
if_loaded void *rallocx(void *block, size_t size, int flags);
if_loaded void dallocx(void *block, int flags);
if_loaded void sdallocx(void *block, size_t size, int flags);

if_loaded void *tc_malloc(size_t size);
if_loaded void *tc_new(size_t size);
if_loaded void tc_delete(void *block);
if_loaded void tc_free_sized(void *block, size_t size);

if_loaded void *mi_malloc(size_t size);
if_loaded void *mi_zalloc_aligned(size_t size, size_t alignment);
if_loaded void mi_free(void *block);
if_loaded void mi_free_size(void *block, size_t size);
if_loaded void *mi_heap_new(void);
if_loaded void *mi_heap_malloc(void *heap, size_t size);
if_loaded void mi_heap_destroy(void *heap);

if_loaded void free_sized(void *block, size_t size);
if_loaded void free_aligned_sized(void *block, size_t alignment, size_t size);
