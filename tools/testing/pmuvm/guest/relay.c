// SPDX-License-Identifier: GPL-2.0
/*
 * Run one command, and stand between its streams and the port to the host.
 * The other end is pmuvm/relay.py.
 */
#define _GNU_SOURCE
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "relay.h"

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127

struct message {
	uint32_t kind;
	uint32_t length;
	unsigned char data[MSG_MAX_DATA];
};

#define HEADER_SIZE	offsetof(struct message, data)

static int port = -1;
static pid_t child;

/* Our ends of the command's stdin, stdout and stderr; -1 once closed. */
static int stream[NR_STREAMS] = { -1, -1, -1 };

/* Input that the command has not taken yet: a message, and keys typed after it. */
static unsigned char input[2 * MSG_MAX_DATA];
static size_t input_length;

void relay_send(enum msg_kind kind, const void *data, size_t length)
{
	struct message msg;
	size_t done = 0;

	msg.kind = htole32(kind);
	msg.length = htole32(length);
	if (length)
		memcpy(msg.data, data, length);

	while (done < HEADER_SIZE + length) {
		ssize_t n = write(port, (char *)&msg + done, HEADER_SIZE + length - done);

		if (n < 0) {
			port = -1;
			fatal("cannot write to the host");
		}
		done += n;
	}
}

void fatal(const char *fmt, ...)
{
	const char *reason = strerror(errno);
	char what[1024], text[1200];
	va_list args;

	va_start(args, fmt);
	vsnprintf(what, sizeof(what), fmt, args);
	va_end(args);
	snprintf(text, sizeof(text), "%s: %s", what, reason);

	if (port < 0) {
		/* The kernel panics, and the host shows the console. */
		fprintf(stderr, "pmuvm: %s\n", text);
		exit(1);
	}
	relay_send(MSG_FATAL, text, strlen(text));
	for (;;)
		pause();
}

void relay_connect(void)
{
	struct pollfd pfd;
	glob_t found;
	int tries;

	/* The driver learns of its port, and then of the host's end, some time after it starts. */
	for (tries = 0; glob("/dev/vport*p1", 0, NULL, &found); tries++) {
		if (tries == 20000)
			fatal("no virtio port (the kernel needs CONFIG_VIRTIO_CONSOLE)");
		usleep(1000);
	}
	port = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);
	if (port < 0)
		fatal("cannot open %s", found.gl_pathv[0]);
	globfree(&found);

	pfd = (struct pollfd){ .fd = port, .events = POLLOUT };
	while (poll(&pfd, 1, -1) < 0 || (pfd.revents & POLLHUP))
		usleep(1000);
}

static void open_terminal(const struct command *cmd, int *theirs)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);

	if (master < 0 || unlockpt(master) || ioctl(master, TIOCSWINSZ, &cmd->window))
		fatal("cannot make a terminal");

	stream[STDIN_FILENO] = master;
	stream[STDOUT_FILENO] = fcntl(master, F_DUPFD_CLOEXEC, 0);
	theirs[STDIN_FILENO] = open(ptsname(master), O_RDWR | O_NOCTTY | O_CLOEXEC);
	theirs[STDOUT_FILENO] = fcntl(theirs[STDIN_FILENO], F_DUPFD_CLOEXEC, 0);
	if (fchown(theirs[STDIN_FILENO], cmd->uid, cmd->gid))
		fatal("cannot open the terminal");
}

static void open_pipe(const struct command *cmd, int fd, int *theirs)
{
	int ends[2];

	if (cmd->socket[fd] ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) :
			      pipe2(ends, O_CLOEXEC))
		fatal("cannot make a pipe");
	stream[fd] = ends[fd == STDIN_FILENO];
	theirs[fd] = ends[fd != STDIN_FILENO];

	/* Opening /dev/stdout checks who owns the pipe. */
	if (fchown(theirs[fd], cmd->uid, cmd->gid))
		fatal("cannot give away stream %d", fd);
}

static void open_input(const struct command *cmd, int *theirs)
{
	if (!cmd->input) {
		open_pipe(cmd, STDIN_FILENO, theirs);
		return;
	}
	theirs[STDIN_FILENO] = open(cmd->input, O_RDONLY | O_CLOEXEC);
	if (lseek(theirs[STDIN_FILENO], cmd->input_offset, SEEK_SET) < 0)
		fatal("cannot read %s as stdin", cmd->input);
}

static void open_streams(const struct command *cmd, int *theirs)
{
	int fd;

	if (cmd->terminal) {
		open_terminal(cmd, theirs);
	} else {
		open_input(cmd, theirs);
		open_pipe(cmd, STDOUT_FILENO, theirs);
	}
	if (cmd->merge)
		theirs[STDERR_FILENO] = fcntl(theirs[STDOUT_FILENO], F_DUPFD_CLOEXEC, 0);
	else
		open_pipe(cmd, STDERR_FILENO, theirs);

	for (fd = 0; fd < NR_STREAMS; fd++) {
		if (stream[fd] >= 0)
			fcntl(stream[fd], F_SETFL, O_NONBLOCK);
	}
}

static void close_stream(int fd)
{
	close(stream[fd]);
	stream[fd] = -1;
}

static void execute(const struct command *cmd, const int *theirs)
{
	const char *name = cmd->argv[0];
	sigset_t none;
	int fd;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	for (fd = 0; fd < NR_STREAMS; fd++)
		dup2(theirs[fd], fd);
	if (cmd->terminal)
		ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	umask(cmd->umask);

	if (chdir(cmd->cwd) || setgroups(0, NULL) || setgid(cmd->gid) || setuid(cmd->uid)) {
		fprintf(stderr, "pmuvm: cannot start in %s: %s\n", cmd->cwd, strerror(errno));
		_exit(EXIT_CANNOT_RUN);
	}

	/* execvp() searches the PATH of our own environment. */
	environ = cmd->envp;
	execvp(name, cmd->argv);
	if (errno == ENOENT) {
		fprintf(stderr, "pmuvm: %s: command not found\n", name);
		_exit(EXIT_NOT_FOUND);
	}
	fprintf(stderr, "pmuvm: %s: %s\n", name, strerror(errno));
	_exit(EXIT_CANNOT_RUN);
}

/* Return false when there is nothing more to read for now. */
static bool copy_output(int fd)
{
	char data[MSG_MAX_DATA];
	ssize_t n;

	if (stream[fd] < 0)
		return false;
	n = read(stream[fd], data, sizeof(data));
	if (n > 0)
		relay_send(fd == STDOUT_FILENO ? MSG_STDOUT : MSG_STDERR, data, n);
	else if (!n || errno != EAGAIN)
		close_stream(fd);
	return n > 0;
}

static void copy_input(void)
{
	ssize_t n = write(stream[STDIN_FILENO], input, input_length);

	if (n < 0) {
		if (errno != EAGAIN)
			close_stream(STDIN_FILENO);
		return;
	}
	input_length -= n;
	memmove(input, input + n, input_length);
	if (!input_length)
		relay_send(MSG_READY, NULL, 0);
}

static void receive(void *buffer, size_t length)
{
	while (length) {
		ssize_t n = read(port, buffer, length);

		if (n <= 0)
			fatal("cannot read from the host");
		buffer = (char *)buffer + n;
		length -= n;
	}
}

static void obey_host(void)
{
	struct winsize window = {};
	struct message msg;
	size_t length;

	receive(&msg, HEADER_SIZE);
	length = le32toh(msg.length);
	if (length > sizeof(msg.data)) {
		errno = EMSGSIZE;
		fatal("bad message from the host");
	}
	receive(msg.data, length);

	switch (le32toh(msg.kind)) {
	case MSG_STDIN:
		if (!length)
			close_stream(STDIN_FILENO);
		/* Like any terminal, drop keys that are typed far ahead. */
		if (length <= sizeof(input) - input_length) {
			memcpy(input + input_length, msg.data, length);
			input_length += length;
		}
		break;
	case MSG_SIGNAL:
		/* The group does not exist until the child has got as far as setsid(). */
		if (kill(-child, msg.data[0]))
			kill(child, msg.data[0]);
		break;
	case MSG_RESIZE:
		window.ws_row = msg.data[0] | msg.data[1] << 8;
		window.ws_col = msg.data[2] | msg.data[3] << 8;
		ioctl(stream[STDOUT_FILENO], TIOCSWINSZ, &window);
		break;
	case MSG_CLOSE:
		close_stream(msg.data[0] == MSG_STDOUT ? STDOUT_FILENO : STDERR_FILENO);
		break;
	case MSG_STOP:
		kill(-1, SIGKILL);
		break;
	case MSG_PING:
		relay_send(MSG_PING, NULL, 0);
		break;
	}
}

/* Collect orphans too; return true once the command itself has ended. */
static bool reap(int signals, int *status)
{
	struct signalfd_siginfo info;
	pid_t pid;

	if (read(signals, &info, sizeof(info)) < 0)
		fatal("cannot read signals");
	while ((pid = waitpid(-1, status, WNOHANG)) > 0) {
		if (pid == child)
			return true;
	}
	return false;
}

static int relay(int signals)
{
	enum { PORT = NR_STREAMS, SIGNALS, NR_POLLED };
	int status;

	for (;;) {
		struct pollfd fds[NR_POLLED] = {
			[STDIN_FILENO]	= { input_length ? stream[STDIN_FILENO] : -1, POLLOUT },
			[STDOUT_FILENO]	= { stream[STDOUT_FILENO], POLLIN },
			[STDERR_FILENO]	= { stream[STDERR_FILENO], POLLIN },
			[PORT]		= { port, POLLIN },
			[SIGNALS]	= { signals, POLLIN },
		};

		if (poll(fds, NR_POLLED, -1) < 0)
			continue;
		if (fds[STDIN_FILENO].revents)
			copy_input();
		if (fds[STDOUT_FILENO].revents)
			copy_output(STDOUT_FILENO);
		if (fds[STDERR_FILENO].revents)
			copy_output(STDERR_FILENO);
		if (fds[PORT].revents)
			obey_host();
		if (fds[SIGNALS].revents && reap(signals, &status))
			return status;
	}
}

int relay_run(const struct command *cmd)
{
	const struct sched_param priority = { .sched_priority = 1 };
	int theirs[NR_STREAMS], signals, status, fd;
	sigset_t mask;

	sigemptyset(&mask);
	sigaddset(&mask, SIGCHLD);
	signals = signalfd(-1, &mask, SFD_CLOEXEC);
	if (signals < 0)
		fatal("no signalfd (the kernel needs CONFIG_SIGNALFD)");
	sigaddset(&mask, SIGPIPE);
	sigprocmask(SIG_BLOCK, &mask, NULL);

	open_streams(cmd, theirs);
	child = fork();
	if (child < 0)
		fatal("cannot fork");
	if (!child)
		execute(cmd, theirs);
	for (fd = 0; fd < NR_STREAMS; fd++) {
		/* A terminal hangs up with its last user, even if the command reopens it. */
		if (!cmd->terminal || fd != STDIN_FILENO)
			close(theirs[fd]);
	}

	/* However busy the command keeps the guest, it must not look hung. */
	sched_setscheduler(0, SCHED_FIFO, &priority);
	relay_send(MSG_READY, NULL, 0);
	status = relay(signals);

	/* What is left in the background ends here; closing its files writes them out. */
	kill(-1, SIGKILL);
	while (wait(NULL) > 0)
		;
	while (copy_output(STDOUT_FILENO) || copy_output(STDERR_FILENO))
		;
	return status;
}
