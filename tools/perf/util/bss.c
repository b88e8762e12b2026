// SPDX-License-Identifier: GPL-2.0
/*
 * Tie the zero-filled part of a program or library to its file.
 *
 * A loader maps .data from the file and backs .bss with anonymous memory, so
 * the mapping records do not say whose .bss is. The program headers do. When
 * a data segment is mapped we add a map of the same file over its .bss, and
 * keep that map when the anonymous memory is reported. Every lookup then finds
 * the variables as it finds any other symbol, at no cost per sample.
 */
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bss.h"
#include "dso.h"
#include "machine.h"
#include "map.h"
#include "namespaces.h"
#include "path.h"
#include "symbol.h"

/* A file does not say how large its machine's pages were. */
#define MIN_PAGE	((u64)SZ_4K)
#define MAX_PAGE	((u64)SZ_64K)

/* Marks the maps made here. Mapping records never carry this flag. */
#define MAP_BSS		MAP_ANONYMOUS

/* A file's PT_LOAD headers, in address order; none if it is not an ELF file. */
struct dso_segments {
	size_t nr;
	GElf_Phdr load[];
};

static int open_binary(struct dso *dso, struct machine *machine)
{
	static const enum dso_binary_type places[] = {
		DSO_BINARY_TYPE__BUILD_ID_CACHE,
		DSO_BINARY_TYPE__SYSTEM_PATH_DSO,
	};
	char path[PATH_MAX];
	struct nscookie nsc;
	int fd = -1;

	for (size_t i = 0; i < ARRAY_SIZE(places) && fd < 0; i++) {
		bool in_its_namespace = places[i] == DSO_BINARY_TYPE__SYSTEM_PATH_DSO;

		if (dso__read_binary_type_filename(dso, places[i], machine->root_dir,
						   path, sizeof(path)))
			continue;

		nsinfo__mountns_enter(in_its_namespace ? dso__nsinfo(dso) : NULL, &nsc);
		/* Devices are mapped too, and opening one has effects. */
		if (is_regular_file(path))
			fd = open(path, O_RDONLY | O_CLOEXEC);
		nsinfo__mountns_exit(&nsc);
	}
	return fd;
}

static struct dso_segments *read_segments(int fd)
{
	struct dso_segments *segs;
	Elf *elf = NULL;
	size_t nr;

	if (fd >= 0)
		elf = elf_begin(fd, PERF_ELF_C_READ_MMAP, NULL);
	if (!elf || elf_getphdrnum(elf, &nr))
		nr = 0;

	segs = calloc(1, sizeof(*segs) + nr * sizeof(segs->load[0]));
	for (size_t i = 0; segs && i < nr; i++) {
		GElf_Phdr *phdr = &segs->load[segs->nr];

		if (gelf_getphdr(elf, i, phdr) && phdr->p_type == PT_LOAD)
			segs->nr++;
	}
	elf_end(elf);
	return segs;
}

static const struct dso_segments *dso__segments(struct dso *dso, struct machine *machine)
{
	struct dso_segments **segs = &RC_CHK_ACCESS(dso)->segments;

	mutex_lock(dso__lock(dso));
	if (!*segs) {
		int fd = open_binary(dso, machine);

		*segs = read_segments(fd);
		if (fd >= 0)
			close(fd);
	}
	mutex_unlock(dso__lock(dso));
	return *segs;
}

/* Whether @map holds the last of the bytes that @seg takes from the file. */
static bool maps_end_of(const struct map *map, const GElf_Phdr *seg)
{
	u64 seg_end = seg->p_offset + seg->p_filesz;
	u64 map_end = map__pgoff(map) + map__size(map);

	return (seg->p_flags & PF_W) && seg->p_filesz && map__pgoff(map) < seg_end &&
	       map_end >= seg_end && map_end - seg_end < MAX_PAGE;
}

/*
 * Linkers and debuggers map ELF files too, in one piece. A loader has mapped
 * the first segment apart, at the distance that the headers ask for.
 */
static bool is_loaded(struct maps *maps, const struct map *data,
		      const struct dso_segments *segs, u64 bias)
{
	struct map *first = maps__find(maps, bias + segs->load[0].p_vaddr);
	bool loaded = first && (segs->nr == 1 || !RC_CHK_EQUAL(first, data)) &&
		      !strcmp(dso__long_name(map__dso(first)), dso__long_name(map__dso(data)));

	map__put(first);
	return loaded;
}

static int add_zero_fill(struct maps *maps, struct map *data, const GElf_Phdr *seg, u64 bias)
{
	u64 seg_start = bias + seg->p_vaddr;
	u64 start = seg->p_filesz ? map__end(data) : round_down(seg_start, MIN_PAGE);
	u64 end = round_up(seg_start + seg->p_memsz, MIN_PAGE);
	/* As in dso__load_sym(), a segment with nothing in the file stands at its address. */
	u64 offset = seg->p_filesz ? seg->p_offset : seg->p_vaddr;
	struct map *bss;
	int err;

	if (start >= end)
		return 0;

	bss = map__clone(data);
	if (!bss)
		return -ENOMEM;
	map__set_start(bss, start);
	map__set_end(bss, end);
	map__set_pgoff(bss, offset + (start - seg_start));
	RC_CHK_ACCESS(bss)->flags |= MAP_BSS;

	err = maps__fixup_overlap_and_insert(maps, bss);
	map__put(bss);
	return err;
}

static int add_bss(struct maps *maps, struct map *data)
{
	const struct dso_segments *segs = dso__segments(map__dso(data), maps__machine(maps));

	if (!segs)
		return -ENOMEM;

	/* Backwards: a small segment can end in the page where the next one ends. */
	for (size_t i = segs->nr; i--;) {
		const GElf_Phdr *seg = &segs->load[i];
		u64 bias = map__unmap_ip(data, seg->p_offset) - seg->p_vaddr;
		int err;

		if (!maps_end_of(data, seg) || !is_loaded(maps, data, segs, bias))
			continue;

		/* A .bss that is aligned to more than a page follows as a segment of its own. */
		do {
			err = add_zero_fill(maps, data, &segs->load[i], bias);
		} while (!err && ++i < segs->nr && !segs->load[i].p_filesz);
		return err;
	}
	return 0;
}

/*
 * Take .bss off the front of an anonymous mapping, which the kernel merges
 * with the heap or whatever else follows. No record tells of dlclose(), so a
 * mapping that starts in mid-.bss is new memory in its place, unless it only
 * changes the protection. Code generated in .bss goes by its /tmp/perf-PID.map.
 */
static void skip_bss(struct maps *maps, struct map *anon)
{
	struct map *old = maps__find(maps, map__start(anon));

	if (old && (map__flags(old) & MAP_BSS) &&
	    map__mapping_type(old) == MAPPING_TYPE__DSO &&
	    !(map__prot(anon) & ~map__prot(old) & PROT_EXEC) &&
	    (map__start(old) == map__start(anon) || map__prot(old) != map__prot(anon)))
		map__set_start(anon, min(map__end(old), map__end(anon)));
	map__put(old);
}

/**
 * maps__insert_keeping_bss - add a user mapping, over whatever it overlaps but .bss
 * @maps: the maps of a process
 * @map: the new mapping, which may be shortened
 *
 * Return: 0 or a negative error number.
 */
int maps__insert_keeping_bss(struct maps *maps, struct map *map)
{
	bool from_file = map__mapping_type(map) == MAPPING_TYPE__DSO;
	bool is_private = !(map__flags(map) & MAP_SHARED);
	int err;

	if (!from_file && is_private) {
		skip_bss(maps, map);
		if (!map__size(map))
			return 0;
	}

	err = maps__fixup_overlap_and_insert(maps, map);
	if (!err && from_file && is_private && (map__prot(map) & PROT_WRITE) &&
	    maps__machine(maps))
		err = add_bss(maps, map);
	return err;
}
