// SPDX-License-Identifier: GPL-2.0
/*
 * Putting wrappers in front of functions, once, before the program has run.
 *
 * A preloaded library usually does this by exporting the same names. But it then
 * stands in for a plugin's own operator new; it makes a program believe that
 * jemalloc is there, because mallocx() is; it is called before it is ready; and
 * it is passed by whoever asks the C library for free() by name.
 *
 * So the loader is left to choose every definition as it would, and then each
 * address that it has handed out is exchanged for its wrapper's. The function's
 * entries in its library's symbol table are changed likewise, for lazy binding,
 * dlopen() and dlsym(). Only a call that would have reached the function can
 * reach the wrapper, under whichever of its names.
 */
#include <sys/mman.h>

#include "preload.h"

#define MAX_ALLOCATORS	4

#if __SIZEOF_POINTER__ == 8
#define RELOCATED_SYMBOL(info)	ELF64_R_SYM(info)
#else
#define RELOCATED_SYMBOL(info)	ELF32_R_SYM(info)
#endif

/* The linker defines these. */
extern struct hook __start_hooks[] __attribute__((visibility("hidden")));
extern struct hook __stop_hooks[] __attribute__((visibility("hidden")));

#define for_each_hook(at) for (struct hook *(at) = __start_hooks; (at) < __stop_hooks; (at)++)

struct span {
	uintptr_t start, end;
};

/* The code of the libraries that have a malloc(), less the C library, which has much else. */
static struct span allocators[MAX_ALLOCATORS];
static int nr_allocators;

/* A byte for each hash of a hooked address, to pass quickly over all others. */
static bool maybe_hooked[1021];

/**
 * struct patient - the module that is being changed
 * @module: its tables
 * @info: its segments
 * @open: the pages that have been made writable for now
 * @prot: what they were
 * @failed: some page could not be
 */
struct patient {
	struct module			module;
	const struct dl_phdr_info	*info;
	struct span			open;
	int				prot;
	bool				failed;
};

static bool holds(struct span span, uintptr_t addr)
{
	return addr >= span.start && addr < span.end;
}

bool in_allocator(uintptr_t addr)
{
	for (int i = 0; i < nr_allocators; i++) {
		if (holds(allocators[i], addr))
			return true;
	}
	return false;
}

/* Of several names for one function, the first has the hook. Return: it, or NULL. */
static const struct hook *hook_at(uintptr_t addr)
{
	if (!addr || !maybe_hooked[addr % COUNT(maybe_hooked)])
		return NULL;

	for_each_hook(hook) {
		if ((uintptr_t)hook->next == addr)
			return hook;
	}
	return NULL;
}

/* What the program itself defines is called directly, so it cannot be hooked. */
static void find_functions(void)
{
	for (const struct link_map *map = first_module()->l_next; map; map = map->l_next) {
		const struct module module = module_open(map);

		for_each_hook(hook) {
			void *found = hook->next ? NULL : module_find(&module, hook->name);

			if (!found || (hook->beside && !module_find(&module, hook->beside)))
				continue;
			hook->next = found;
			hook->owner = map;
			maybe_hooked[(uintptr_t)hook->next % COUNT(maybe_hooked)] = true;
		}
	}
}

/* Return: the segment of this type that holds @addr, with its flags; or an empty span. */
static struct span find_segment(const struct dl_phdr_info *info, unsigned int type,
				uintptr_t addr, int *prot)
{
	for (int i = 0; i < info->dlpi_phnum; i++) {
		typeof(info->dlpi_phdr) segment = &info->dlpi_phdr[i];
		uintptr_t start = info->dlpi_addr + segment->p_vaddr;
		const struct span span = { start, start + segment->p_memsz };

		if (segment->p_type != type || !holds(span, addr))
			continue;
		*prot = (segment->p_flags & PF_R ? PROT_READ : 0) |
			(segment->p_flags & PF_W ? PROT_WRITE : 0) |
			(segment->p_flags & PF_X ? PROT_EXEC : 0);
		return span;
	}
	return (struct span) {};
}

static bool protect(struct span span, int prot)
{
	return !libc.syscall(SYS_mprotect, span.start, span.end - span.start, prot);
}

static void close_pages(struct patient *patient)
{
	if (patient->open.end && !(patient->prot & PROT_WRITE))
		protect(patient->open, patient->prot);
	patient->open = (struct span) {};
}

static bool open_pages(struct patient *patient, uintptr_t addr)
{
	const uintptr_t mask = -page_size;
	struct span span;
	int prot = 0;

	close_pages(patient);

	/* After relocating, the loader has protected the whole pages of this segment. */
	span = find_segment(patient->info, PT_GNU_RELRO, addr, &prot);
	span = (struct span) { span.start & mask, span.end & mask };
	prot = PROT_READ;
	if (!holds(span, addr)) {
		span = find_segment(patient->info, PT_LOAD, addr, &prot);
		if (prot & PROT_WRITE)
			return true;
		span = (struct span) { span.start & mask, (span.end + ~mask) & mask };
	}

	if (!span.end || !protect(span, prot | PROT_WRITE))
		return false;
	patient->open = span;
	patient->prot = prot;
	return true;
}

static void store(struct patient *patient, uintptr_t *word, uintptr_t value)
{
	if (holds(patient->open, (uintptr_t)word) || open_pages(patient, (uintptr_t)word))
		*word = value;
	else
		patient->failed = true;
}

static void patch_words(struct patient *patient, uintptr_t start, size_t size)
{
	uintptr_t *word = (uintptr_t *)start;

	for (; !(start % sizeof(*word)) && size >= sizeof(*word); size -= sizeof(*word), word++) {
		const struct hook *hook = hook_at(*word);

		if (hook)
			store(patient, word, (uintptr_t)hook->wrapper);
	}
}

/* Entries with and without an addend begin alike. */
static void patch_relocations(struct patient *patient, long table, long size, size_t entry_size,
			      size_t skip)
{
	const struct link_map *map = patient->module.map;
	const char *start = dynamic_address(map, table);
	const char *end = start + dynamic_value(map, size);

	for (const char *at = start + skip * entry_size; start && at < end; at += entry_size) {
		const ElfW(Rel) entry = *(const typeof(entry) *)at;
		const ElfW(Sym) symbol = patient->module.symbols[RELOCATED_SYMBOL(entry.r_info)];

		if (!RELOCATED_SYMBOL(entry.r_info))
			continue;

		/* A library's variable that was copied into the program may point to free(). */
		if (symbol.st_shndx != SHN_UNDEF && symbol.st_value == entry.r_offset)
			patch_words(patient, map->l_addr + entry.r_offset, symbol.st_size);
		else
			patch_words(patient, map->l_addr + entry.r_offset, sizeof(uintptr_t));
	}
}

static void patch_symbols(struct patient *patient)
{
	const struct module *module = &patient->module;

	for (size_t i = module_nr_symbols(module); i--;) {
		typeof(module->symbols) symbol = &module->symbols[i];
		const struct hook *hook = hook_at(module->map->l_addr + symbol->st_value);

		/* The loader adds the base again, so the difference may wrap around. */
		if (hook && symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS)
			store(patient, (uintptr_t *)&symbol->st_value,
			      (uintptr_t)hook->wrapper - module->map->l_addr);
	}
}

static bool has_hooks(const struct link_map *map)
{
	for_each_hook(hook) {
		if (hook->next && hook->owner == map)
			return true;
	}
	return false;
}

static void patch_module(struct patient *patient)
{
	const struct link_map *map = patient->module.map;
	bool addends = dynamic_value(map, DT_PLTREL) == DT_RELA;
	void *own_malloc = module_find(&patient->module, "malloc");
	int prot;

	if (own_malloc && nr_allocators < MAX_ALLOCATORS && map != first_module() &&
	    !find_segment(patient->info, PT_LOAD, (uintptr_t)libc.syscall, &prot).end)
		allocators[nr_allocators++] = find_segment(patient->info, PT_LOAD,
							   (uintptr_t)own_malloc, &prot);

	/* The relocations that name no symbol come first, and are counted. */
	patch_relocations(patient, DT_RELA, DT_RELASZ, sizeof(ElfW(Rela)),
			  dynamic_value(map, DT_RELACOUNT));
	patch_relocations(patient, DT_REL, DT_RELSZ, sizeof(ElfW(Rel)),
			  dynamic_value(map, DT_RELCOUNT));
	patch_relocations(patient, DT_JMPREL, DT_PLTRELSZ,
			  addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel)), 0);
	if (has_hooks(map))
		patch_symbols(patient);

	/* The loader has looked malloc() and free() up for itself, and keeps them read-only. */
	for (int i = 0; map->l_addr == _r_debug.r_ldbase && i < patient->info->dlpi_phnum; i++) {
		typeof(patient->info->dlpi_phdr) segment = &patient->info->dlpi_phdr[i];

		if (segment->p_type == PT_GNU_RELRO)
			patch_words(patient, map->l_addr + segment->p_vaddr, segment->p_memsz);
	}
	close_pages(patient);
}

static int visit_module(struct dl_phdr_info *info, size_t size __maybe_unused, void *failed)
{
	for (const struct link_map *map = first_module(); map; map = map->l_next) {
		struct patient patient = { .info = info };
		int prot;

		if (!find_segment(info, PT_DYNAMIC, (uintptr_t)map->l_ld, &prot).end)
			continue;

		patient.module = module_open(map);
		patch_module(&patient);
		*(bool *)failed |= patient.failed;
	}
	return 0;
}

/* Return: false if some calls will pass the wrappers by. Those that are in place still work. */
bool install_hooks(void)
{
	bool failed = false;

	find_functions();
	libc.dl_iterate_phdr(visit_module, &failed);
	return !failed;
}
