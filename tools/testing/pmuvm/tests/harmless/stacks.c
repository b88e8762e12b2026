// SPDX-License-Identifier: GPL-2.0
/* Allocates on stacks that an unwinder cannot trust, or that have little room. */
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "table.h"

#define STACK_SIZE	(16 * PAGE)
#define GUARD_SIZE	(16 * PAGE)

/*
 * enter() calls @fn as a coroutine's first function. It finds @junk for its return
 * address and its caller's frame pointer, and must end in leave().
 */
void enter(char *top, void (*fn)(void), uintptr_t junk);
void leave(void);
static __attribute__((used)) uintptr_t saved_sp;

asm(".pushsection .text\n"
"enter:	push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
"	mov %rsp, saved_sp(%rip); mov %rdi, %rsp; mov %rdx, %rbp; push %rdx; jmp *%rsi\n"
"leave:	mov saved_sp(%rip), %rsp\n"
"	pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret\n"
".popsection");

static char *guarded(char *memory)
{
	CHECK(!mprotect(memory, GUARD_SIZE, PROT_NONE));
	CHECK(!mprotect(memory + GUARD_SIZE + STACK_SIZE, GUARD_SIZE, PROT_NONE));
	return memory + GUARD_SIZE;
}

static char *map(size_t size, int prot)
{
	return mmap(NULL, size, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static char *new_stack(void)
{
	return guarded(map(STACK_SIZE + 2 * GUARD_SIZE, PROT_READ | PROT_WRITE));
}

static APART uintptr_t return_address(void)
{
	return (uintptr_t)__builtin_return_address(0);
}

/* A recycled stack holds real return addresses, into frames of any shape. */
static APART uintptr_t in_large_frame(void)
{
	volatile uintptr_t room[PAGE / 2];

	room[0] = return_address();
	return room[0];
}

static APART uintptr_t in_variable_frame(int size)
{
	volatile uintptr_t room[size];

	room[0] = return_address();
	return room[0];
}

static void coroutine(void)
{
	use_table();
	leave();
}

static void try_junk(char *stack)
{
	volatile int size = 3;
	const uintptr_t junk[] = {
		1, 0, -1, 0x4141414141414141, (uintptr_t)stack, (uintptr_t)stack + STACK_SIZE + 64,
		(uintptr_t)map(PAGE, PROT_NONE) + 8, (uintptr_t)&saved_sp, (uintptr_t)printf + 1,
		in_large_frame(), in_variable_frame(size), return_address(),
	};

	for (const uintptr_t *word = junk; word < (&junk)[1]; word++) {
		/* At the very top, and below more of the same. */
		for (int above = 0; above <= 512; above += 512) {
			for (int at = 0; at < STACK_SIZE; at += sizeof(*word))
				memcpy(stack + at, word, sizeof(*word));
			enter(stack + STACK_SIZE - above, coroutine, *word);
		}
	}
}

/* Some libraries cut their coroutines' stacks, guards and all, from the thread's own. */
static void *carve(void *unused)
{
	char room[STACK_SIZE + 2 * GUARD_SIZE + PAGE];
	char *memory = room + -(uintptr_t)room % PAGE;

	try_junk(guarded(memory));
	CHECK(!mprotect(memory, STACK_SIZE + 2 * GUARD_SIZE, PROT_READ | PROT_WRITE));
	return NULL;
}

static char *volatile table;

static void frugal(void)
{
	table = make_table();
	leave();
}

/* Hand-written code gets away with this in malloc(), which keeps nothing wide on the stack. */
static void askew(void)
{
	table = make_table();
	munmap(map(PAGE, PROT_READ), PAGE);
	syscall(SYS_getpid, 0.5);
	leave();
}

static void on_signal(int signal)
{
	use_table();
}

static void *in_thread(void *unused)
{
	use_table();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	if (MODE("junk")) {
		try_junk(new_stack());
	} else if (MODE("carved")) {
		carve(NULL);
		CHECK(!pthread_create(&thread, NULL, carve, NULL) && !pthread_join(thread, NULL));
	} else if (MODE("tiny")) {
		churn(1);
		enter(new_stack() + atoi(argv[2]), frugal, 0);
		visit(table);
	} else if (MODE("askew")) {
		churn(1);
		enter(new_stack() + STACK_SIZE - 8, askew, 0);
		visit(table);
	} else if (MODE("context")) {
		ucontext_t outer, inner;

		getcontext(&inner);
		inner.uc_stack = (stack_t) { .ss_sp = new_stack(), .ss_size = STACK_SIZE };
		inner.uc_link = &outer;
		makecontext(&inner, use_table, 0);
		swapcontext(&outer, &inner);
	} else if (MODE("signal")) {
		const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_ONSTACK };

		sigaltstack(&(stack_t) { .ss_sp = new_stack(), .ss_size = STACK_SIZE }, NULL);
		sigaction(SIGUSR1, &action, NULL);
		raise(SIGUSR1);
	} else {
		if (MODE("smallest-thread"))
			CHECK(!pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN));
		else
			CHECK(!pthread_attr_setstack(&attr, new_stack(), STACK_SIZE));
		CHECK(!pthread_create(&thread, &attr, in_thread, NULL));
		pthread_join(thread, NULL);
	}
	return 0;
}
