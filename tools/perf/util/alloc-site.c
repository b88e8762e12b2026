// SPDX-License-Identifier: GPL-2.0
/* Which of the frames above an allocation is its site, and what to call it. */
#include <errno.h>
#include <inttypes.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/string.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <subcmd/parse-options.h>

#include "../allocs/ring.h"
#include "addr_location.h"
#include "alloc-preload.h"
#include "alloc-site.h"
#include "debug.h"
#include "dso.h"
#include "hashmap.h"
#include "map.h"
#include "srcline.h"
#include "symbol.h"
#include "thread.h"

/**
 * struct chain - frames that have been resolved before
 * @code_id: stands for the code that was mapped then
 * @frames: padded with zeros
 */
struct chain {
	u64 code_id;
	u64 frames[ALLOC_FRAMES];
};

/* What --alloc-skip gave, each as an alternative. */
static char *skip_pattern;
static regex_t skip_regex;

static size_t chain__hash(long key, void *ctx __maybe_unused)
{
	const struct chain *chain = (const struct chain *)key;
	u64 hash = chain->code_id;

	for (int i = 0; i < ALLOC_FRAMES; i++)
		hash = (hash ^ chain->frames[i]) * GOLDEN_RATIO_64;
	return hash ^ hash >> 32;
}

static bool chain__equal(long a, long b, void *ctx __maybe_unused)
{
	return !memcmp((const void *)a, (const void *)b, sizeof(struct chain));
}

static const char *site__file(const struct alloc_site *site)
{
	return site->map ? dso__long_name(map__dso(site->map)) : "";
}

static size_t site__hash(long key, void *ctx __maybe_unused)
{
	return ((const struct alloc_site *)key)->addr;
}

static bool site__equal(long left, long right, void *ctx __maybe_unused)
{
	const struct alloc_site *a = (const void *)left, *b = (const void *)right;

	return a->addr == b->addr && !strcmp(site__file(a), site__file(b));
}

/* struct chain to its site, and struct alloc_site to itself. */
static struct hashmap chains = { .hash_fn = chain__hash, .equal_fn = chain__equal };
static struct hashmap sites = { .hash_fn = site__hash, .equal_fn = site__equal };

int alloc_sites__parse_skip(const struct option *opt __maybe_unused, const char *arg, int unset)
{
	char *old = skip_pattern, why[128];
	int err;

	if (old)
		regfree(&skip_regex);
	skip_pattern = NULL;
	if (!unset && asprintf(&skip_pattern, "%s%s%s", old ?: "", old ? "|" : "", arg) < 0)
		skip_pattern = NULL;
	free(old);
	if (!skip_pattern)
		return unset ? 0 : -ENOMEM;

	err = regcomp(&skip_regex, skip_pattern, REG_EXTENDED | REG_NOSUB);
	if (err) {
		regerror(err, &skip_regex, why, sizeof(why));
		pr_err("--alloc-skip: '%s' is not a regular expression: %s\n", arg, why);
		return -1;
	}
	return 0;
}

static char *site__make_name(const struct alloc_site *site)
{
	char *name;
	int len;

	if (site->sym)
		len = asprintf(&name, "%s+0x%" PRIx64, site->sym->name,
			       site->addr - site->sym->start);
	else if (site->map)
		len = asprintf(&name, "%s+0x%" PRIx64, dso__short_name(map__dso(site->map)),
			       map__rip_2objdump(site->map, site->addr));
	else
		len = asprintf(&name, "0x%" PRIx64, site->addr);
	return len < 0 ? NULL : name;
}

static struct alloc_site *site__findnew(struct thread *thread, u64 return_addr)
{
	struct alloc_site key = {}, *site = NULL;
	struct addr_location al;

	/* A call can be the last thing in its function: look just before the return address. */
	addr_location__init(&al);
	key.sym = thread__find_symbol(thread, PERF_RECORD_MISC_USER, return_addr - 1, &al);
	key.map = al.map;
	key.addr = al.addr + 1;

	if (!hashmap__find(&sites, &key, &site)) {
		key.name = site__make_name(&key);
		site = key.name ? memdup(&key, sizeof(key)) : NULL;
		if (site && !hashmap__add(&sites, site, site)) {
			site->map = map__get(al.map);
		} else {
			free(key.name);
			free(site);
			site = NULL;
		}
	}
	addr_location__exit(&al);
	return site;
}

/* The system's libraries have allocators that are built on malloc(). */
static bool site__is_library_allocator(const struct alloc_site *site)
{
	static const char * const prefixes[] = {
		"operator new", "_Znw", "_Zna",
		"reallocarray", "__libc_reallocarray", "__GI___libc_reallocarray",
		"strdup", "__strdup", "__GI___strdup", "strndup", "__strndup", "__GI___strndup",
	};

	if (site->map && !strcmp(dso__short_name(map__dso(site->map)), ALLOC_LIBRARY))
		return true;

	for (size_t i = 0; site->sym && i < ARRAY_SIZE(prefixes); i++) {
		if (strstarts(site->sym->name, prefixes[i]))
			return true;
	}
	return false;
}

static bool site__is_skipped(const struct alloc_site *site)
{
	return skip_pattern &&
	       !regexec(&skip_regex, site->sym ? site->sym->name : site->name, 0, NULL, 0);
}

/*
 * Whatever a wrapper calls is part of the allocator too, named or not, so the
 * site is the caller of the outermost one. Failing that, it is the last frame.
 */
static struct alloc_site *choose_site(struct thread *thread, const struct alloc_entry *entry)
{
	struct alloc_site *site = NULL;
	bool in_allocator = true;

	for (u32 i = 0; i < entry->nr_frames && (in_allocator || skip_pattern); i++) {
		struct alloc_site *frame = site__findnew(thread, entry->frames[i]);

		if (!frame)
			return NULL;
		if (in_allocator)
			site = frame;
		in_allocator = site__is_skipped(frame) ||
			       (in_allocator && site__is_library_allocator(frame));
		if (in_allocator)
			site = frame;
	}
	return site;
}

/**
 * alloc_sites__find - the site of an allocation
 * @thread: one of its process, with the maps of that moment
 * @code_id: a number that differs whenever the mapped code does
 * @entry: the allocation
 *
 * Return: the site, valid until alloc_sites__clear(); NULL without frames or memory.
 */
struct alloc_site *alloc_sites__find(struct thread *thread, u64 code_id,
				     const struct alloc_entry *entry)
{
	struct chain key = { .code_id = code_id }, *chain;
	struct alloc_site *site;

	memcpy(key.frames, entry->frames, entry->nr_frames * sizeof(key.frames[0]));
	if (hashmap__find(&chains, &key, &site))
		return site;

	site = choose_site(thread, entry);
	chain = memdup(&key, sizeof(key));
	if (chain && hashmap__add(&chains, chain, site))
		free(chain);
	return site;
}

/* Return: "file:line", or NULL. This runs addr2line, so it waits until a row is shown. */
const char *alloc_site__srcline(struct alloc_site *site)
{
	if (!site->srcline && site->map) {
		u64 call = map__rip_2objdump(site->map, site->addr - 1);
		char *line = get_srcline(map__dso(site->map), call, NULL, /*show_sym=*/false,
					 /*show_addr=*/false, call);

		site->srcline = strdup(line && strcmp(line, SRCLINE_UNKNOWN) ? line : "");
		zfree_srcline(&line);
	}
	return site->srcline && *site->srcline ? site->srcline : NULL;
}

void alloc_sites__clear(void)
{
	struct hashmap_entry *cur;
	size_t bucket;

	hashmap__for_each_entry((&chains), cur, bucket)
		free((void *)cur->pkey);
	hashmap__clear(&chains);

	hashmap__for_each_entry((&sites), cur, bucket) {
		struct alloc_site *site = cur->pvalue;

		map__put(site->map);
		free(site->name);
		free(site->srcline);
		free(site);
	}
	hashmap__clear(&sites);
}
