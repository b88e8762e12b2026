// SPDX-License-Identifier: GPL-2.0
/* Getting libperf-allocs.so into a workload. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include <subcmd/exec-cmd.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "../debug.h"
#include "../path.h"
#include "../util.h"
#include "preload.h"

static char *saved_preload;

static bool library_in(const char *dir, char *library)
{
	char path[PATH_MAX];

	path__join(path, sizeof(path), dir, ALLOC_LIBRARY);
	return realpath(path, library);
}

/* Beside a perf that was only built; with the other helpers of an installed one. */
static int find_library(char *library)
{
	char *helpers = get_argv_exec_path();
	char exe[PATH_MAX];
	const char *beside = dirname(perf_exe(exe, sizeof(exe) - 1));
	int err = 0;

	if (!helpers)
		return -ENOMEM;

	if (!library_in(beside, library) && !library_in(helpers, library)) {
		pr_err("--allocs needs %s, which is in neither %s nor %s.\n"
		       "Install it with perf, or name its directory in PERF_EXEC_PATH.\n",
		       ALLOC_LIBRARY, beside, helpers);
		err = -ENOENT;
	} else if (strpbrk(library, " :")) {
		pr_err("--allocs: LD_PRELOAD cannot hold a space or a colon, as in '%s'.\n"
		       "Move perf and the library to another directory.\n", library);
		err = -EINVAL;
	}
	free(helpers);
	return err;
}

/* Return: the file that execvp() will run, or -1. */
static int open_program(const char *program)
{
	const char *dir = getenv("PATH") ?: "/bin:/usr/bin";
	char path[PATH_MAX];

	if (strchr(program, '/'))
		return is_regular_file(program) ? open(program, O_RDONLY | O_CLOEXEC) : -1;

	for (;; dir++) {
		int len = strcspn(dir, ":");

		scnprintf(path, sizeof(path), "%.*s%s%s", len, dir, len ? "/" : "", program);
		if (is_regular_file(path) && !access(path, X_OK))
			return open(path, O_RDONLY | O_CLOEXEC);
		dir += len;
		if (!*dir)
			return -1;
	}
}

static bool gains_privileges(int fd)
{
	struct stat st;

	if (fstat(fd, &st))
		return false;
	return ((st.st_mode & S_ISUID) && st.st_uid != getuid()) ||
	       ((st.st_mode & S_ISGID) && st.st_gid != getgid()) ||
	       (getuid() && fgetxattr(fd, "security.capability", NULL, 0) > 0);
}

/* What the kernel's records will not tell. The library does the same before each exec. */
static enum alloc_miss find_obstacle(const char *program)
{
	int fd = open_program(program);
	enum alloc_miss why = MISS_NONE;
	u8 ident[EI_NIDENT];

	if (fd < 0)
		return MISS_NONE;

	if (read(fd, ident, sizeof(ident)) == sizeof(ident) && !memcmp(ident, ELFMAG, SELFMAG)) {
		if (ident[EI_CLASS] != (sizeof(long) == 8 ? ELFCLASS64 : ELFCLASS32))
			why = MISS_WORD_SIZE;
		else if (gains_privileges(fd))
			why = MISS_SETUID;
	}
	close(fd);
	return why;
}

/**
 * alloc_preload__set_env - make the next child load the library
 * @program: what the child will run
 * @setting: leads the library to the ring
 * @obstacle: gets the reason why @program will not load it, if one is known
 *
 * Return: 0, or an error that has been reported.
 */
int alloc_preload__set_env(const char *program, const char *setting, enum alloc_miss *obstacle)
{
	const char *old = getenv("LD_PRELOAD");
	char library[PATH_MAX], *preload;
	int err = find_library(library);

	if (err)
		return err;

	saved_preload = old ? strdup(old) : NULL;
	*obstacle = find_obstacle(program);
	/* Its loader would complain, on the program's standard error. */
	if (*obstacle == MISS_WORD_SIZE)
		return 0;

	if (asprintf(&preload, "%s%s%s", library, old ? ":" : "", old ?: "") < 0)
		return -ENOMEM;
	if (setenv("LD_PRELOAD", preload, 1) || setenv(ALLOC_RING_ENV, setting, 1))
		err = -ENOMEM;
	free(preload);
	return err;
}

/* perf's own helpers are no part of the workload. */
void alloc_preload__restore_env(void)
{
	if (saved_preload)
		setenv("LD_PRELOAD", saved_preload, 1);
	else
		unsetenv("LD_PRELOAD");
	unsetenv(ALLOC_RING_ENV);
	zfree(&saved_preload);
}
