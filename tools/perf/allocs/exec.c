// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping the library out of a program whose loader could not load it.
 *
 * That loader would complain on the program's standard error. So before an exec,
 * look at what is about to run, and if need be take the library out of LD_PRELOAD.
 * These may run in the child of vfork(), so they keep everything on the stack.
 */
#include <fcntl.h>
#include <linux/limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "preload.h"
#include "program.h"

#define PRELOAD		"LD_PRELOAD="
#define LISTING		"LD_TRACE_LOADED_OBJECTS="
#define DEFAULT_PATH	"/bin:/usr/bin"

/**
 * struct launch - one call that runs a program
 * @run: makes the call, with the environment that it is given
 * @path: the program, if it has a name
 * @fd: otherwise, its descriptor; or that of the directory for @path
 * @flags: of execveat()
 * @search: look for @path in $PATH
 * @argv: its arguments
 * @spawn: the hook of posix_spawn() or posix_spawnp(), if it is to be a child
 * @child: gets the pid of that
 * @actions: for @spawn
 * @attr: likewise
 */
struct launch {
	int (*run)(const struct launch *launch, char * const *envp);
	const char				*path;
	int					fd;
	int					flags;
	bool					search;
	char * const				*argv;
	const struct hook			*spawn;
	pid_t					*child;
	const posix_spawn_file_actions_t	*actions;
	const posix_spawnattr_t			*attr;
};

static char * const *current_environment(void)
{
	return *environment;
}

/* Return: the index of the variable that starts with @prefix, or -1. */
static int find_variable(char * const *envp, const char *prefix)
{
	for (int i = 0; envp && envp[i]; i++) {
		if (has_prefix(envp[i], prefix))
			return i;
	}
	return -1;
}

/* Return: where our path stands in the variable @preload, or NULL. */
static const char *find_own_path(const char *preload)
{
	size_t len = strlen(own_path);

	for (const char *at = preload + strlen(PRELOAD); *at; at++) {
		if ((at[-1] == '=' || at[-1] == ':' || at[-1] == ' ') && has_prefix(at, own_path) &&
		    (!at[len] || at[len] == ':' || at[len] == ' '))
			return at;
	}
	return NULL;
}

/* The loader then ignores LD_PRELOAD. */
static bool gains_privileges(int fd, const struct stat64 *st)
{
	uid_t uid = libc.syscall(SYS_getuid);
	gid_t gid = libc.syscall(SYS_getgid);

	return (st->st_mode & S_ISUID ? st->st_uid : (uid_t)libc.syscall(SYS_geteuid)) != uid ||
	       (st->st_mode & S_ISGID ? st->st_gid : (gid_t)libc.syscall(SYS_getegid)) != gid ||
	       (uid && libc.syscall(SYS_fgetxattr, fd, "security.capability", NULL, 0L) > 0);
}

/* With an empty @path, @dir is the program. */
static enum alloc_miss inspect(int dir, const char *path)
{
	enum alloc_miss why = MISS_NONE;
	union program_head head;
	struct stat64 st;

	for (int depth = 0; path && depth < PROGRAM_DEPTH; depth++, dir = AT_FDCWD) {
		int fd = dir;

		/* Opening anything but a plain file has effects. */
		if (libc.stat(dir, path, &st, AT_EMPTY_PATH) || !S_ISREG(st.st_mode))
			break;
		if (*path)
			fd = libc.syscall(SYS_openat, dir, path, O_RDONLY | O_CLOEXEC);

		memset(&head, 0, sizeof(head));
		libc.syscall(SYS_pread64, fd, &head, (long)PROGRAM_HEAD_SIZE, 0L, 0L, 0L);
		path = program_interpreter(&head);
		if (program_is_foreign(&head))
			why = MISS_WORD_SIZE;
		else if (!path && gains_privileges(fd, &st))
			why = MISS_SETUID;

		if (fd != dir)
			libc.syscall(SYS_close, fd);
	}
	return why;
}

static enum alloc_miss inspect_in_path(const char *name)
{
	int index = find_variable(current_environment(), "PATH=");
	const char *dir = index < 0 ? DEFAULT_PATH : current_environment()[index] + strlen("PATH=");
	size_t name_size = strlen(name) + 1;

	for (size_t len;; dir += len + 1) {
		for (len = 0; dir[len] && dir[len] != ':';)
			len++;

		if (len + name_size < PATH_MAX) {
			char path[len + name_size + 1];

			memcpy(path, dir, len);
			path[len] = '/';
			memcpy(path + len + !!len, name, name_size);
			if (!libc.syscall(SYS_faccessat, AT_FDCWD, path, X_OK))
				return inspect(AT_FDCWD, path);
		}
		if (!dir[len])
			return MISS_NONE;
	}
}

/* This goes by the real user, without the capabilities that an exec would take away. */
static bool library_is_lost(void)
{
	return libc.syscall(SYS_faccessat, AT_FDCWD, own_path, R_OK);
}

static enum alloc_miss find_obstacle(const struct launch *launch, char * const *envp)
{
	/* There is no looking now, and the library would keep out of it anyway. */
	if (confined || has_own_filters())
		return MISS_SECCOMP;
	/* Scripts copy what ldd lists. */
	if (find_variable(envp, LISTING) >= 0)
		return MISS_NOT_RUN;
	if (library_is_lost())
		return MISS_OTHER_ROOT;
	if (launch->search && last_part(launch->path) == launch->path)
		return inspect_in_path(launch->path);
	return inspect(launch->fd, launch->path);
}

/* The kernel's records do not tell why a program is missed, or for a setuid one, that it ran. */
static void tell_perf(pid_t pid, enum alloc_miss why, const char *path)
{
	const char *name = last_part(path);
	uint64_t words[2] = {};

	for (size_t i = 0; name[i] && i < sizeof(words) - 1; i++)
		words[i / 8] |= (uint64_t)(unsigned char)name[i] << i % 8 * 8;
	if (pid > 0)
		publish_for(pid, ALLOC_EXEC, words[0], words[1], why);
}

static int run_and_tell(const struct launch *launch, char * const *envp, enum alloc_miss why)
{
	pid_t pid = recorded_pid();
	int ret;

	if (pid > 0 && launch->spawn) {
		ret = launch->run(launch, envp);
		if (!ret && !children_are_disowned())
			tell_perf(*launch->child, why, launch->path);
		return ret;
	}

	/* The child of vfork() records under its parent's pid. */
	if (pid > 0 && why != MISS_SECCOMP)
		pid = libc.syscall(SYS_getpid);
	tell_perf(pid, why, launch->path);
	ret = launch->run(launch, envp);
	tell_perf(pid, MISS_NONE, "");
	return ret;
}

static int run_without_us(const struct launch *launch, char * const *envp, int index,
			  enum alloc_miss why)
{
	const char *old = envp[index], *ours = find_own_path(old), *rest = ours + strlen(own_path);
	char preload[strlen(old) + 1];
	size_t nr = 0;

	while (envp[nr])
		nr++;

	char *without[nr + 1];

	memcpy(without, envp, sizeof(without));
	rest += !!*rest;
	memcpy(preload, old, ours - old);
	memcpy(preload + (ours - old), rest, strlen(rest) + 1);
	without[index] = preload;

	if (!preload[strlen(PRELOAD)]) {
		without[index] = without[nr - 1];
		without[nr - 1] = NULL;
	}
	return run_and_tell(launch, without, why);
}

static int guard(const struct launch *launch, char * const *envp)
{
	int index = find_variable(envp, PRELOAD), saved_errno = *libc.errno_location();
	enum alloc_miss why = MISS_NONE;

	if (launch->path && index >= 0 && find_own_path(envp[index]))
		why = find_obstacle(launch, envp);
	*libc.errno_location() = saved_errno;

	if (!why)
		return launch->run(launch, envp);
	/* The loader passes the library over in silence, unless the bit has no effect here. */
	if (why == MISS_SETUID)
		return run_and_tell(launch, envp, why);
	return run_without_us(launch, envp, index, why);
}

HOOK(execve);
HOOK(execvpe);
HOOK(fexecve);
HOOK(execveat);
HOOK(posix_spawn);
HOOK(posix_spawnp);

static int run_exec(const struct launch *launch, char * const *envp)
{
	return (launch->search ? NEXT(execvpe) : NEXT(execve))(launch->path, launch->argv, envp);
}

static int exec(const char *path, bool search, char * const *argv, char * const *envp)
{
	return guard(&(struct launch) { run_exec, path, AT_FDCWD, .search = search, .argv = argv },
		     envp);
}

static int wrap_execve(const char *path, char * const argv[], char * const envp[])
{
	return exec(path, false, argv, envp);
}

static int wrap_execvpe(const char *path, char * const argv[], char * const envp[])
{
	return exec(path, true, argv, envp);
}

HOOK(execv);

static int wrap_execv(const char *path, char * const argv[])
{
	return exec(path, false, argv, current_environment());
}

HOOK(execvp);

static int wrap_execvp(const char *path, char * const argv[])
{
	return exec(path, true, argv, current_environment());
}

/* @list has the arguments after @first, a NULL, and with @has_envp the environment. */
static int exec_list(const char *path, bool search, bool has_envp, const char *first, va_list list)
{
	size_t nr = 1;
	va_list copy;

	va_copy(copy, list);
	for (const char *arg = first; arg; arg = va_arg(copy, char *))
		nr++;
	va_end(copy);

	char *argv[nr];

	for (size_t i = 0; i < nr; i++)
		argv[i] = i ? va_arg(list, char *) : (char *)first;
	return exec(path, search, argv, has_envp ? va_arg(list, char **) : current_environment());
}

#define EXEC_LIST(name, search, has_envp)					\
	HOOK(name);								\
	static int wrap_##name(const char *path, const char *first, ...)	\
	{									\
		va_list list;							\
		int ret;							\
										\
		va_start(list, first);						\
		ret = exec_list(path, search, has_envp, first, list);		\
		va_end(list);							\
		return ret;							\
	}

EXEC_LIST(execl, false, false)
EXEC_LIST(execlp, true, false)
EXEC_LIST(execle, false, true)

static int run_fexecve(const struct launch *launch, char * const *envp)
{
	return NEXT(fexecve)(launch->fd, launch->argv, envp);
}

static int wrap_fexecve(int fd, char * const argv[], char * const envp[])
{
	return guard(&(struct launch) { run_fexecve, "", fd, .argv = argv }, envp);
}

static int run_execveat(const struct launch *launch, char * const *envp)
{
	return NEXT(execveat)(launch->fd, launch->path, launch->argv, envp, launch->flags);
}

static int wrap_execveat(int fd, const char *path, char * const argv[], char * const envp[],
			 int flags)
{
	return guard(&(struct launch) { run_execveat, path, fd, flags, .argv = argv }, envp);
}

static int run_spawn(const struct launch *launch, char * const *envp)
{
	typeof(posix_spawn) *spawn = launch->spawn->next;

	return spawn(launch->child, launch->path, launch->actions, launch->attr, launch->argv,
		     envp);
}

#define SPAWN(name, search)								\
	static int wrap_##name(pid_t *pid, const char *path,				\
			       const posix_spawn_file_actions_t *actions,		\
			       const posix_spawnattr_t *attr, char * const argv[],	\
			       char * const envp[])					\
	{										\
		return guard(&(struct launch) {						\
			run_spawn, path, AT_FDCWD, 0, search, argv, &hook_##name,		\
			pid ?: &(pid_t) { 0 }, actions, attr }, envp);			\
	}

SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)

/* Return: where our path stands in @envp, or NULL. */
static char *own_path_in(char * const *envp)
{
	int index = find_variable(envp, PRELOAD);

	return index < 0 ? NULL : (char *)find_own_path(envp[index]);
}

/* The string stays where it is and as long, since other threads may be reading it. */
void blank_own_path(char * const *envp)
{
	char *ours = own_path_in(envp);

	if (ours)
		memset(ours, ' ', strlen(own_path));
}

/* The C library starts a shell for these by itself, with the process's own environment. */
static void before_shell(void)
{
	int saved_errno = *libc.errno_location();

	if (own_path_in(current_environment()) && !confined && !has_own_filters() &&
	    library_is_lost()) {
		blank_own_path(current_environment());
		tell_perf(recorded_pid(), MISS_OTHER_ROOT, "sh");
	}
	*libc.errno_location() = saved_errno;
}

HOOK(system);

static int wrap_system(const char *command)
{
	before_shell();
	return NEXT(system)(command);
}

HOOK(popen);

static FILE *wrap_popen(const char *command, const char *mode)
{
	before_shell();
	return NEXT(popen)(command, mode);
}
