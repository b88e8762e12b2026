// SPDX-License-Identifier: GPL-2.0
/* Getting libperf-allocs.so into a workload, or saying why that cannot work. */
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

#include "../allocs/ring.h"
#include "alloc-preload.h"
#include "debug.h"
#include "path.h"
#include "util.h"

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

static bool has_interpreter(int fd, ElfW(Ehdr) ehdr)
{
	ElfW(Phdr) phdr;

	for (int i = 0; i < ehdr.e_phnum; i++) {
		off_t offset = ehdr.e_phoff + i * sizeof(phdr);

		if (pread(fd, &phdr, sizeof(phdr), offset) != sizeof(phdr))
			break;
		if (phdr.p_type == PT_INTERP)
			return true;
	}
	return false;
}

/* Return: why @fd will not load the library, or NULL. Sets *@foreign if trying would be noisy. */
static const char *obstacle(int fd, bool *foreign)
{
	ElfW(Ehdr) ehdr;

	if (pread(fd, &ehdr, sizeof(ehdr), 0) != sizeof(ehdr) ||
	    memcmp(ehdr.e_ident, ELFMAG, SELFMAG))
		return NULL;

	*foreign = ehdr.e_ident[EI_CLASS] != (sizeof(long) == 8 ? ELFCLASS64 : ELFCLASS32);
	if (*foreign)
		return "has another word size than perf; use a perf that is built like it";
	if (gains_privileges(fd))
		return "is setuid, setgid or has capabilities; use a plain copy of it";
	if (!has_interpreter(fd, ehdr))
		return "is statically linked; link it dynamically";
	return NULL;
}

/**
 * alloc_preload__set_env - make the next child load the library
 * @program: what the child will run
 * @ring_path: the ring that the library is to write to
 * @warned: is set if the user was told that @program will not load it
 *
 * Return: 0, or an error that has been reported.
 */
int alloc_preload__set_env(const char *program, const char *ring_path, bool *warned)
{
	const char *old = getenv("LD_PRELOAD");
	char library[PATH_MAX], *preload;
	const char *why = NULL;
	bool foreign = false;
	int fd, err;

	err = find_library(library);
	if (err)
		return err;

	fd = open_program(program);
	if (fd >= 0) {
		why = obstacle(fd, &foreign);
		close(fd);
	}
	if (why) {
		ui__warning("--allocs cannot see into %s, which %s.\n"
			    "Recording the rest; its heap will be shown by mapping.\n",
			    program, why);
		*warned = true;
	}

	saved_preload = old ? strdup(old) : NULL;
	/* The programs that a static one starts may still load the library. */
	if (foreign)
		return 0;

	/* Ours goes first, in front of a preloaded allocator. */
	if (asprintf(&preload, "%s%s%s", library, old ? ":" : "", old ?: "") < 0)
		return -ENOMEM;
	if (setenv("LD_PRELOAD", preload, 1) || setenv(ALLOC_RING_ENV, ring_path, 1))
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
