// SPDX-License-Identifier: GPL-2.0
/*
 * Looking symbols up in the loaded modules, before main().
 *
 * dlsym() will not do. It allocates when it fails, which would start the
 * program's allocator before its environment is set; it leaves a message for
 * dlerror(); and sanitizers and tracers replace it.
 */
#include <string.h>

#include "preload.h"

/* In a version number: this is not the definition that a new link would get. */
#define VERSION_HIDDEN	0x8000

struct libc libc;

/* Return: the program, which the libraries follow in the order of their search; or NULL. */
struct link_map *first_module(void)
{
	return &_r_debug ? _r_debug.r_map : NULL;
}

/* Return: the value of that entry in the dynamic section, or 0. */
uintptr_t dynamic_value(const struct link_map *map, long tag)
{
	for (size_t i = 0; map->l_ld && map->l_ld[i].d_tag != DT_NULL; i++) {
		if (map->l_ld[i].d_tag == tag)
			return map->l_ld[i].d_un.d_val;
	}
	return 0;
}

/* The loader has added the module's base to some addresses, and not if they are read-only. */
void *dynamic_address(const struct link_map *map, long tag)
{
	uintptr_t addr = dynamic_value(map, tag);

	return (void *)(addr && addr < map->l_addr ? addr + map->l_addr : addr);
}

struct module module_open(const struct link_map *map)
{
	return (struct module) {
		.map		= map,
		.symbols	= dynamic_address(map, DT_SYMTAB),
		.names		= dynamic_address(map, DT_STRTAB),
		.versions	= dynamic_address(map, DT_VERSYM),
		.gnu_hash	= dynamic_address(map, DT_GNU_HASH),
		.hash		= dynamic_address(map, DT_HASH),
	};
}

/*
 * A GNU hash table has four numbers, a filter, the buckets and the chains. A
 * bucket holds its first symbol, and an odd word in the chains marks its last.
 */
enum { NR_BUCKETS, FIRST_HASHED, FILTER_WORDS, GNU_HEADER = 4 };

static const uint32_t *gnu_buckets(const uint32_t *table)
{
	return (const uint32_t *)((const uintptr_t *)&table[GNU_HEADER] + table[FILTER_WORDS]);
}

static uint32_t gnu_chain(const uint32_t *table, uint32_t symbol)
{
	return gnu_buckets(table)[table[NR_BUCKETS] + symbol - table[FIRST_HASHED]];
}

size_t module_nr_symbols(const struct module *module)
{
	const uint32_t *table = module->gnu_hash;
	uint32_t last = 0;

	if (!table)
		return module->hash ? module->hash[1] : 0;

	for (uint32_t i = 0; i < table[NR_BUCKETS]; i++) {
		if (gnu_buckets(table)[i] > last)
			last = gnu_buckets(table)[i];
	}
	while (last && !(gnu_chain(table, last) & 1))
		last++;
	return last + 1;
}

static void *definition(const struct module *module, size_t index, const char *name, bool hidden)
{
	typeof(module->symbols) symbol = &module->symbols[index];

	/* The address of an indirect function is that of its resolver. */
	if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ||
	    (module->versions && module->versions[index] & VERSION_HIDDEN) != hidden ||
	    strcmp(module->names + symbol->st_name, name))
		return NULL;
	return (void *)(module->map->l_addr + symbol->st_value);
}

static void *look_up(const struct module *module, const char *name, bool hidden)
{
	const uint32_t *table = module->gnu_hash;
	uint32_t hash = 5381, index;
	void *found = NULL;

	if (!table) {
		for (size_t i = module_nr_symbols(module); !found && i--;)
			found = definition(module, i, name, hidden);
		return found;
	}

	for (const char *c = name; *c; c++)
		hash = hash * 33 + (unsigned char)*c;

	index = gnu_buckets(table)[hash % table[NR_BUCKETS]];
	for (; index && !found; index = gnu_chain(table, index) & 1 ? 0 : index + 1) {
		if ((gnu_chain(table, index) ^ hash) <= 1)
			found = definition(module, index, name, hidden);
	}
	return found;
}

/*
 * Return: the address of @module's own definition of @name, or NULL. A hidden one
 * still serves those who ask for its version, which is how glibc's debugging
 * allocator replaces malloc().
 */
void *module_find(const struct module *module, const char *name)
{
	return look_up(module, name, false) ?: look_up(module, name, true);
}

/* Return: the definition that the program gets, or NULL. */
void *find_anywhere(const char *name)
{
	void *found = NULL;

	for (const struct link_map *map = first_module(); map && !found; map = map->l_next) {
		const struct module module = module_open(map);

		found = module_find(&module, name);
	}
	return found;
}

static bool is_libc(const struct module *module)
{
	return module->names && has_prefix(module->names + dynamic_value(module->map, DT_SONAME),
					   "libc.so.6");
}

#define FIND(member, name) (complete &= !!(libc.member = module_find(&module, name)))

/* Fills in what it can of libc. Return: why that is not enough to record, if so. */
enum alloc_miss find_libc(void)
{
	for (const struct link_map *map = first_module(); map; map = map->l_next) {
		const struct module module = module_open(map);
		bool complete = true;

		if (!is_libc(&module))
			continue;

		FIND(syscall, "syscall");
		FIND(errno_location, "__errno_location");
		FIND(mmap, "mmap");
		if (!complete)
			break;

		FIND(clock_gettime, "clock_gettime");
		FIND(dl_iterate_phdr, "dl_iterate_phdr");
		FIND(find_object, "_dl_find_object");
		FIND(register_atfork, "__register_atfork");
		FIND(pthread_self, "pthread_self");
		FIND(pthread_getcpuclockid, "pthread_getcpuclockid");
		FIND(pthread_attr_init, "pthread_attr_init");
		FIND(pthread_attr_getstacksize, "pthread_attr_getstacksize");
		FIND(getpagesize, "getpagesize");
		FIND(shmat, "shmat");
		FIND(shmdt, "shmdt");
		FIND(stat, "fstatat64");
		return complete ? MISS_NONE : MISS_OLD_LIBC;
	}
	return MISS_OTHER_LIBC;
}
