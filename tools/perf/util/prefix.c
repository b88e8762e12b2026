// SPDX-License-Identifier: GPL-2.0
/* Where perf's own files are: its scripts, helpers and man pages. */
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>

#include "path.h"
#include "prefix.h"
#include "util.h"

/**
 * perf_prefix - the directory that this perf is installed under
 * @buf: PATH_MAX bytes, in which the result may lie
 * @helpers: the directory of perf's helpers, relative to the prefix
 * @built_in: the prefix that perf was built for
 *
 * An installation may be moved, or used where it was staged. What is at the
 * built-in prefix then belongs to another perf, if anything is there. So if the
 * helpers lie beside the binary's directory, they and their man pages are used.
 *
 * Return: the parent of the binary's directory, or else @built_in.
 */
const char *perf_prefix(char *buf, const char *helpers, const char *built_in)
{
	const char *prefix = dirname(dirname(perf_exe(buf, PATH_MAX - 1)));
	char path[PATH_MAX];
	struct stat st;

	/* Without /proc it is ".", and nothing may be run from the current directory. */
	if (prefix[0] != '/')
		return built_in;

	path__join(path, sizeof(path), prefix, helpers);
	if (stat(path, &st) || !S_ISDIR(st.st_mode))
		return built_in;
	return prefix;
}
