// SPDX-License-Identifier: GPL-2.0
/* Use each of the kernel's facilities that ordinary programs count on, and print how it went. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/filter.h>
#include <linux/io_uring.h>
#include <linux/seccomp.h>
#include <mqueue.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define HUGE_SIZE	(2UL << 20)

static bool touch(char *memory)
{
	if (memory == MAP_FAILED)
		return false;
	memset(memory, 1, HUGE_SIZE);
	return true;
}

static void *map(size_t size, int flags, int fd)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);
}

static bool huge_anonymous(void)
{
	return touch(map(HUGE_SIZE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1));
}

static bool huge_file(void)
{
	return touch(map(HUGE_SIZE, MAP_SHARED, open("/dev/hugepages/a", O_RDWR | O_CREAT, 0600)));
}

static bool huge_shared(void)
{
	return touch(shmat(shmget(IPC_PRIVATE, HUGE_SIZE, SHM_HUGETLB | 0600), NULL, 0));
}

static bool huge_transparent(void)
{
	char *memory = aligned_alloc(HUGE_SIZE, HUGE_SIZE), line[100];
	FILE *usage;

	if (madvise(memory, HUGE_SIZE, MADV_HUGEPAGE) || !touch(memory))
		return false;
	usage = fopen("/proc/self/smaps_rollup", "r");
	while (usage && fgets(line, sizeof(line), usage)) {
		if (strstr(line, "AnonHugePages:"))
			return strstr(line, " 2048 kB");
	}
	return false;
}

static bool seccomp(void)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_chdir, 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EDOM),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { 4, steps };

	return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	       !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) && chdir("/") && errno == EDOM;
}

static bool io_uring(void)
{
	struct io_uring_params params = {};
	int fd = syscall(SYS_io_uring_setup, 1, &params);
	char *ring = map(params.cq_off.cqes + 2 * sizeof(struct io_uring_cqe), MAP_SHARED, fd);

	if (ring == MAP_FAILED)
		return false;
	/* The first entry is zeros, which is a request to do nothing. */
	*(unsigned int *)(ring + params.sq_off.tail) = 1;
	return syscall(SYS_io_uring_enter, fd, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) == 1 &&
	       *(unsigned int *)(ring + params.cq_off.tail) == 1;
}

static bool aio(void)
{
	char start[4];
	struct iocb request = { .aio_fildes = open("/proc/self/exe", O_RDONLY),
				.aio_buf = (unsigned long)start, .aio_nbytes = sizeof(start) };
	struct iocb *list = &request;
	aio_context_t context = 0;
	struct io_event event;

	return !syscall(SYS_io_setup, 1, &context) &&
	       syscall(SYS_io_submit, context, 1, &list) == 1 &&
	       syscall(SYS_io_getevents, context, 1, 1, &event, NULL) == 1 &&
	       event.res == sizeof(start);
}

static bool reach(const char *name)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *to;
	int server;

	if (getaddrinfo(name, "4000", &hints, &to))
		return false;
	server = socket(to->ai_family, SOCK_STREAM, 0);
	return !bind(server, to->ai_addr, to->ai_addrlen) && !listen(server, 1) &&
	       !connect(socket(to->ai_family, SOCK_STREAM, 0), to->ai_addr, to->ai_addrlen);
}

static bool ipv6(void)
{
	return reach("::1");
}

static bool own_name(void)
{
	char name[100];

	return !gethostname(name, sizeof(name)) && reach(name);
}

static bool message_queue(void)
{
	return mq_open("/a", O_RDWR | O_CREAT, 0600, NULL) >= 0 && !access("/dev/mqueue/a", R_OK);
}

/* What a container does: the kernel refuses parts of this to a process in a chroot. */
static bool namespaces(void)
{
	int status;

	if (unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC |
		    CLONE_NEWUTS | CLONE_NEWTIME))
		return false;
	if (fork())
		return wait(&status) > 0 && !status;
	_exit(mount("proc", "/proc", "proc", 0, NULL) || mount("new", "/tmp", "tmpfs", 0, NULL) ||
	      chdir("/tmp") || syscall(SYS_pivot_root, ".", "."));
}

/* Each in a process of its own, since some cannot be undone. */
static void try(const char *name, bool (*facility)(void))
{
	if (!fork()) {
		bool worked = facility();

		printf("%s: %s\n", name, worked ? "works" : strerror(errno));
		exit(0);
	}
	wait(NULL);
}

#define TRY(facility)	try(#facility, facility)

int main(void)
{
	TRY(huge_anonymous);
	TRY(huge_file);
	TRY(huge_shared);
	TRY(huge_transparent);
	TRY(seccomp);
	TRY(io_uring);
	TRY(aio);
	TRY(ipv6);
	TRY(own_name);
	TRY(message_queue);
	TRY(namespaces);
	return 0;
}
