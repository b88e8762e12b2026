/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUVM_RELAY_H
#define PMUVM_RELAY_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/types.h>

#define NR_STREAMS	3

/* A message is its kind and length, each 32 bits and little-endian, and then its data. */
#define MSG_MAX_DATA	16384

enum msg_kind {
	MSG_STDIN,	/* to the guest: input, or none for its end */
	MSG_STDOUT,	/* to the host */
	MSG_STDERR,	/* to the host */
	MSG_READY,	/* to the host: the command runs, and has taken all input so far */
	MSG_EXIT,	/* to the host: the wait status, 32 bits; files are written */
	MSG_SIGNAL,	/* to the guest: one byte, for the command's process group */
	MSG_RESIZE,	/* to the guest: rows and columns, 16 bits each */
	MSG_CLOSE,	/* to the guest: one byte, a stream whose reader has gone */
	MSG_PING,	/* to the guest, and back */
	MSG_FATAL,	/* to the host: why init gives up */
	MSG_STOP,	/* to the guest: kill the command, and end as usual */
	MSG_ENTRY,	/* to the host: something that the command has left; see leftovers.c */
	MSG_DATA,	/* to the host: a piece of the last such file */
};

/**
 * struct command - what to run, and how
 * @argv: its arguments, ending in NULL
 * @envp: its environment, ending in NULL
 * @cwd: its directory
 * @uid: its user
 * @gid: its only group
 * @umask: its umask
 * @terminal: stdin and stdout are a terminal, not pipes
 * @window: the size of that terminal
 * @merge: stderr is the same stream as stdout
 * @socket: for each stream, that it is a socket rather than a pipe
 * @input: a file to open as stdin instead, or NULL
 * @input_offset: where to start reading that
 */
struct command {
	char **argv;
	char **envp;
	const char *cwd;
	uid_t uid;
	gid_t gid;
	mode_t umask;
	bool terminal;
	struct winsize window;
	bool merge;
	bool socket[NR_STREAMS];
	const char *input;
	off_t input_offset;
};

/* Open the port to the host. */
void relay_connect(void);

/* Send the host a message of at most MSG_MAX_DATA bytes. */
void relay_send(enum msg_kind kind, const void *data, size_t length);

/* Run the command, relay its streams, and return its wait status once no process is left. */
int relay_run(const struct command *cmd);

/* Tell the host what failed, adding errno's text, and wait to be switched off. */
void fatal(const char *fmt, ...) __attribute__((noreturn, format(printf, 1, 2)));

#endif /* PMUVM_RELAY_H */
