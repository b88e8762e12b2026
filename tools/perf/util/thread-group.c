// SPDX-License-Identifier: GPL-2.0
/*
 * A process outlives its first thread, if that one calls pthread_exit().
 *
 * Every other thread gets its maps from that leader. So the leader stays in
 * the machine, as its zombie does in the kernel, until they have all gone.
 */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "machine.h"
#include "maps.h"
#include "symbol_conf.h"
#include "thread.h"
#include "thread-group.h"

/* Call this when another thread takes @leader's maps. */
void thread_group__join(struct thread *leader)
{
	RC_CHK_ACCESS(leader)->nr_followers++;
}

static void remove_if_done(struct machine *machine, struct thread *thread)
{
	if (RC_CHK_ACCESS(thread)->exited && !RC_CHK_ACCESS(thread)->nr_followers)
		machine__remove_thread(machine, thread);
}

/* Call this when @thread is being removed from @machine. */
void thread_group__leave(struct machine *machine, struct thread *thread)
{
	struct thread *leader;

	if (thread__pid(thread) == thread__tid(thread) || thread__pid(thread) == -1)
		return;

	/* With other maps, it is a later process that has been given the same pid. */
	leader = threads__find(&machine->threads, thread__pid(thread));
	if (leader && maps__equal(thread__maps(leader), thread__maps(thread))) {
		RC_CHK_ACCESS(leader)->nr_followers--;
		if (!symbol_conf.keep_exited_threads)
			remove_if_done(machine, leader);
	}
	thread__put(leader);
}

/* Remove @thread, which has exited, now or when no other thread depends on it. */
void thread_group__exit(struct machine *machine, struct thread *thread)
{
	thread__set_exited(thread, true);
	remove_if_done(machine, thread);
}

/* A task that has given up its memory has no executable either. */
static bool has_no_memory(const char *root_dir, pid_t pid, pid_t tid)
{
	char path[PATH_MAX], first;

	snprintf(path, sizeof(path), "%s/proc/%d/task/%d/exe", root_dir, pid, tid);
	return readlink(path, &first, 1) < 0 && errno == ENOENT;
}

/* Return: a thread of @pid's process whose files in /proc show the maps, or else @pid. */
pid_t thread_group__live_task(const char *root_dir, pid_t pid)
{
	char path[PATH_MAX];
	struct dirent *entry;
	pid_t live = pid;
	DIR *tasks;

	if (!has_no_memory(root_dir, pid, pid))
		return pid;

	snprintf(path, sizeof(path), "%s/proc/%d/task", root_dir, pid);
	tasks = opendir(path);
	if (!tasks)
		return pid;

	while (live == pid && (entry = readdir(tasks))) {
		pid_t tid = atoi(entry->d_name);

		if (tid && !has_no_memory(root_dir, pid, tid))
			live = tid;
	}
	closedir(tasks);
	return live;
}
