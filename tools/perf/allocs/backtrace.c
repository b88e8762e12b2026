// SPDX-License-Identifier: GPL-2.0
/*
 * The first few return addresses above an allocation.
 *
 * libgcc's unwinder reads .eh_frame, so it needs no frame pointers, but it
 * takes over a thousand instructions a frame. Programs allocate from the same
 * few call chains over and over, so we remember where on the stack it found
 * each return address. From the same pc and sp, a chain whose return addresses
 * are all still in place is the same chain, and checking takes a load a frame.
 */
#include <unwind.h>

#include "preload.h"

#define SET_BITS	10
#define WAYS		4

/* This needs each return address to lie just below its frame's stack pointer. */
#ifdef __x86_64__
#define CAN_REMEMBER	true
#else
#define CAN_REMEMBER	false
#endif

/**
 * struct chain - a call chain, and where it stood
 * @call: the call of the allocator, whose @pc is also the first frame
 * @nr: how many frames
 * @offset: of each return address on the stack, from that of the first
 * @pc: the return addresses
 */
struct chain {
	struct call	call;
	uint32_t	nr;
	uint32_t	offset[ALLOC_FRAMES];
	uintptr_t	pc[ALLOC_FRAMES];
};

static struct chain_set {
	bool		locked;
	unsigned int	victim;
	struct chain	way[WAYS];
} remembered[1 << SET_BITS];

static uintptr_t on_stack(const struct chain *chain, uint32_t offset)
{
	return ((const uintptr_t *)(chain->call.sp + offset))[-1];
}

/* In order, so that each word is read only once it is known to be in a live frame. */
static bool still_stands(const struct chain *chain)
{
	for (uint32_t i = 1; i < chain->nr; i++) {
		if (on_stack(chain, chain->offset[i]) != chain->pc[i])
			return false;
	}
	return true;
}

struct walk {
	struct chain	chain;
	bool		repeatable;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *arg)
{
	struct walk *walk = arg;
	struct chain *chain = &walk->chain;
	int in_signal = 0;
	uintptr_t pc = _Unwind_GetIPInfo(context, &in_signal);
	uintptr_t offset = _Unwind_GetCFA(context) - chain->call.sp;

	if (!pc)
		return _URC_END_OF_STACK;
	/* The library's own frames come first. */
	if (!chain->nr && pc != chain->call.pc)
		return _URC_NO_REASON;

	/* A signal's frame may lead to another stack. */
	if (in_signal || offset > UINT32_MAX)
		walk->repeatable = false;

	chain->offset[chain->nr] = offset;
	chain->pc[chain->nr++] = pc;
	return chain->nr < ALLOC_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static unsigned int copy_frames(const struct chain *chain, uint64_t *frames)
{
	for (uint32_t i = 0; i < chain->nr; i++)
		frames[i] = chain->pc[i];
	return chain->nr;
}

/* @set, which may be NULL, is locked. */
static unsigned int find_frames(struct chain_set *set, struct call call, uint64_t *frames)
{
	struct walk walk;

	for (int i = 0; set && i < WAYS; i++) {
		const struct chain *chain = &set->way[i];

		if (chain->call.pc == call.pc && chain->call.sp == call.sp && still_stands(chain))
			return copy_frames(chain, frames);
	}

	walk = (struct walk) { .chain.call = call, .repeatable = true };
	_Unwind_Backtrace(add_frame, &walk);
	if (!walk.chain.nr)
		walk.chain.pc[walk.chain.nr++] = call.pc;

	if (set && walk.repeatable && still_stands(&walk.chain))
		set->way[set->victim++ % WAYS] = walk.chain;
	return copy_frames(&walk.chain, frames);
}

/* Return: how many of the ALLOC_FRAMES @frames were filled in; at least one. */
unsigned int collect_frames(struct call call, uint64_t *frames)
{
	uint32_t hash = (uint32_t)(call.pc ^ call.sp << 3) * 0x9e3779b1U;
	struct chain_set *set = &remembered[hash >> (32 - SET_BITS)];
	unsigned int nr;

	/* Never wait: the holder may be a thread that fork() left behind. */
	if (!CAN_REMEMBER || __atomic_test_and_set(&set->locked, __ATOMIC_ACQUIRE))
		return find_frames(NULL, call, frames);

	nr = find_frames(set, call, frames);
	__atomic_clear(&set->locked, __ATOMIC_RELEASE);
	return nr;
}
