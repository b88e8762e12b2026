// SPDX-License-Identifier: GPL-2.0
/*
 * The file that now has a binary's name may not be the one that was recorded.
 * What a later build says about an address looks plausible and is wrong, so
 * whoever opens a binary by name asks here first.
 */
#include <linux/perf_event.h>

#include "addr_location.h"
#include "build-id.h"
#include "debug.h"
#include "dso.h"
#include "dso-build.h"
#include "event.h"
#include "map.h"
#include "path.h"
#include "sample.h"
#include "symbol.h"
#include "thread.h"

/* Return: false too if there is no such file, or no recorded build id to go by. */
bool dso__is_other_build(const struct dso *dso, const char *path)
{
	struct build_id bid;

	if (!dso__has_build_id(dso) || dso__is_kcore(dso) || !is_regular_file(path))
		return false;
	/* The user has vouched for this kernel. */
	if (dso__kernel(dso) && symbol_conf.ignore_vmlinux_buildid)
		return false;
	if (filename__read_build_id(path, &bid) > 0 && dso__build_id_equal(dso, &bid))
		return false;

	pr_debug("%s is not the build that was recorded\n", path);
	return true;
}

/* Lines are asked for address by address, so the answer is kept. */
bool dso__trusts_lines_of(struct dso *dso, const char *path)
{
	if (!RC_CHK_ACCESS(dso)->lines_checked) {
		RC_CHK_ACCESS(dso)->lines_foreign = dso__is_other_build(dso, path);
		RC_CHK_ACCESS(dso)->lines_checked = true;
	}
	return !RC_CHK_ACCESS(dso)->lines_foreign;
}

/* Return: the binary, or the source of its symbols if it is gone or rebuilt, or NULL. */
const char *dso__dwarf_filename(const struct dso *dso)
{
	const char *binary = dso__long_name(dso), *copy = dso__symsrc_filename(dso);

	if (dso__is_other_build(dso, binary))
		return copy && !dso__is_other_build(dso, copy) ? copy : NULL;
	return copy && !is_regular_file(binary) ? copy : binary;
}

/* Have the build ids recorded of the files in the user's part of @sample's call chain. */
void thread__mark_callers_hit(struct thread *thread, const struct perf_sample *sample)
{
	const struct ip_callchain *chain = sample->callchain;
	struct addr_location al;
	bool user = false;

	addr_location__init(&al);
	for (u64 i = 0; chain && i < chain->nr; i++) {
		u64 ip = chain->ips[i];

		if (ip >= PERF_CONTEXT_MAX)
			user = ip == PERF_CONTEXT_USER;
		else if (user && thread__find_map(thread, PERF_RECORD_MISC_USER, ip, &al))
			dso__set_hit(map__dso(al.map));
	}
	addr_location__exit(&al);
}
