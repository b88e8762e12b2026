// SPDX-License-Identifier: GPL-2.0
/*
 * Send the host the files that the command leaves in the guest's memory.
 * pmuvm/leftovers.py decides what becomes of them.
 *
 * An overlay's upper directory holds just what has changed, so walking that
 * costs nothing however much the host has in /tmp. Its format is described in
 * Documentation/filesystems/overlayfs.rst.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "leftovers.h"
#include "relay.h"

enum entry_kind {
	ENTRY_FILE,		/* MSG_DATA follows, for all but its holes */
	ENTRY_LINK,
	ENTRY_DIRECTORY,	/* what has changed in it follows */
	ENTRY_WHOLE_DIRECTORY,	/* all that it holds follows */
	ENTRY_REMOVED,
	ENTRY_UNREADABLE,
};

/*
 * The data of MSG_ENTRY. The text is the path, a NUL, and then a link's target, an
 * error, or "copied" for a file that began as one of the host's.
 */
struct entry {
	uint32_t kind;
	uint32_t mode;
	uint64_t size;
	uint64_t mtime_ns;
	char text[2 * PATH_MAX + NAME_MAX + 2];
};

/* The data of MSG_DATA. */
struct piece {
	uint64_t offset;
	char bytes[MSG_MAX_DATA - sizeof(uint64_t)];
};

/* Held open, since the command may unmount or hide them. */
static struct watched {
	const char *path;
	int view;
	int changes;
	struct watched *next;
} *watched;

int leftovers_watch(const char *path, const char *view, const char *changes)
{
	struct watched *new = malloc(sizeof(*new));

	if (!new)
		return -1;
	new->path = path;
	new->view = open(view, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	new->changes = open(changes, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	new->next = watched;
	watched = new;
	return new->view < 0 || new->changes < 0 ? -1 : 0;
}

static void send_entry(enum entry_kind kind, const char *path, const struct stat *st,
		       const char *text)
{
	struct entry entry = {
		.kind		= htole32(kind),
		.mode		= htole32(st->st_mode),
		.size		= htole64(st->st_size),
		.mtime_ns	= htole64(st->st_mtim.tv_sec * 1000000000ULL + st->st_mtim.tv_nsec),
	};
	int length = snprintf(entry.text, sizeof(entry.text), "%s%c%s", path, '\0', text);

	relay_send(MSG_ENTRY, &entry, offsetof(struct entry, text) + length);
}

static void send_error(const char *path)
{
	send_entry(ENTRY_UNREADABLE, path, &(struct stat){}, strerror(errno));
}

static int send_contents(int fd)
{
	struct piece piece;
	off_t offset = 0;

	while ((offset = lseek(fd, offset, SEEK_DATA)) >= 0) {
		ssize_t n = pread(fd, piece.bytes, sizeof(piece.bytes), offset);

		if (n <= 0)
			return n;
		piece.offset = htole64(offset);
		relay_send(MSG_DATA, &piece, offsetof(struct piece, bytes) + n);
		offset += n;
	}
	return errno == ENXIO ? 0 : -1;
}

static void send_file(int parent, const char *name, const char *path, const struct stat *st)
{
	int fd = openat(parent, name, O_RDONLY);

	/* overlayfs notes the origin of a file that it has copied, unless that has hard links. */
	if (fd >= 0)
		send_entry(ENTRY_FILE, path, st,
			   fgetxattr(fd, "trusted.overlay.origin", NULL, 0) < 0 ? "" : "copied");
	if (fd < 0 || send_contents(fd))
		send_error(path);
	close(fd);
}

static void send_link(int parent, const char *name, const char *path, const struct stat *st)
{
	char target[PATH_MAX] = "";

	if (readlinkat(parent, name, target, sizeof(target) - 1) < 0)
		send_error(path);
	else
		send_entry(ENTRY_LINK, path, st, target);
}

/* Was this upper directory made or renamed, so that the host's of its name no longer shows? */
static bool hides_the_hosts(int fd)
{
	return fgetxattr(fd, "trusted.overlay.opaque", NULL, 0) >= 0 ||
	       fgetxattr(fd, "trusted.overlay.redirect", NULL, 0) >= 0;
}

static void send_children(const struct watched *top, int fd, const char *path, bool whole);

static void send_directory(const struct watched *top, int parent, const char *name,
			   const char *path, const struct stat *st, bool whole)
{
	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY);

	/* A renamed one still has files that are only in the lower layer, so go by the view. */
	if (fd >= 0 && !whole && hides_the_hosts(fd)) {
		close(fd);
		fd = openat(top->view, path + strlen(top->path) + 1, O_RDONLY | O_DIRECTORY);
		whole = true;
	}
	if (fd < 0) {
		send_error(path);
		return;
	}
	send_entry(whole ? ENTRY_WHOLE_DIRECTORY : ENTRY_DIRECTORY, path, st, "");
	send_children(top, fd, path, whole);
}

static bool is_mount_point(int parent, const struct stat *st)
{
	struct stat outer;

	return !fstat(parent, &outer) && outer.st_dev != st->st_dev;
}

/* Sockets, FIFOs and devices hold no data, and are left out. */
static void send_child(const struct watched *top, int parent, const char *name, const char *path,
		       bool whole)
{
	struct stat st;

	errno = ENAMETOOLONG;
	if (strlen(path) >= PATH_MAX || fstatat(parent, name, &st, AT_SYMLINK_NOFOLLOW))
		send_error(path);
	else if (S_ISREG(st.st_mode))
		send_file(parent, name, path, &st);
	else if (S_ISLNK(st.st_mode))
		send_link(parent, name, path, &st);
	else if (S_ISDIR(st.st_mode) && !is_mount_point(parent, &st))
		send_directory(top, parent, name, path, &st, whole);
	else if (S_ISCHR(st.st_mode) && !st.st_rdev)
		send_entry(ENTRY_REMOVED, path, &st, "");
}

/* Closes @fd. */
static void send_children(const struct watched *top, int fd, const char *path, bool whole)
{
	DIR *dir = fdopendir(fd);
	struct dirent *child;
	char *inner;

	if (!dir)
		fatal("cannot list %s", path);
	while (errno = 0, (child = readdir(dir))) {
		if (!strcmp(child->d_name, ".") || !strcmp(child->d_name, ".."))
			continue;
		if (asprintf(&inner, "%s/%s", path, child->d_name) < 0)
			fatal("cannot list %s", path);
		send_child(top, fd, child->d_name, inner, whole);
		free(inner);
	}
	if (errno)
		send_error(path);
	closedir(dir);
}

void leftovers_send(void)
{
	const struct watched *top;

	for (top = watched; top; top = top->next)
		send_children(top, top->changes, top->path, false);
}
