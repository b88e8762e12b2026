// SPDX-License-Identifier: GPL-2.0
/*
 * The shape of a function's frame, from its module's unwind tables.
 *
 * libgcc's unwinder would follow whatever it finds on the stack, and read
 * wherever that leads. So it is only asked what the tables say, and chains.c
 * does the reading. Ours is a private copy, which shares no lock with the
 * program's, and finds the tables through the function below.
 */
#include "preload.h"

/* How many dlclose() calls are under way; the tables may be going. */
unsigned long unloading;

#ifdef __x86_64__

/* DWARF's numbers for the registers; the last stands for the return address. */
enum { RBP = 6, RSP = 7, RIP = 16, NR_COLUMNS = 18 };

/* Where a caller's register is. */
enum { IN_REGISTER, AT_OFFSET };

/* The result of __frame_state_for(), which has been libgcc's ABI since GCC 2. */
struct table_row {
	void		*unused[2];
	long		frame_size;
	long		argument_size;
	long		offset[NR_COLUMNS];
	unsigned short	frame_register;
	unsigned short	return_column;
	char		where[NR_COLUMNS];
};

/* The result of _dl_find_object(), which older headers do not declare. */
struct found_object {
	unsigned long long	flags;
	char			*start, *end;
	struct link_map		*map;
	const int32_t		*index;
	unsigned long long	reserved[7];
};

/*
 * .eh_frame_hdr as every linker writes it: a version and three encodings, a
 * pointer, a count, and then for each function its start and its entry, sorted
 * and relative to the section.
 */
#define INDEX_FORMAT	0x3b031b01
enum { INDEX_COUNT = 2, INDEX_PAIRS };

/* An entry is its length, a link, its function's start relative to that word, and its size. */
enum { ENTRY_START = 2, ENTRY_SIZE };

struct table_bases {
	void *text, *data, *function;
};

struct table_row *__frame_state_for(void *return_address, struct table_row *row);
const void *_Unwind_Find_FDE(void *pc, struct table_bases *bases);

/* Return: the entry for the function that holds @pc, which may be any number; or NULL. */
const void *_Unwind_Find_FDE(void *pc, struct table_bases *bases)
{
	const int32_t *pairs, *entry;
	struct found_object object;
	uint32_t low = 0, high;
	char *base, *start;

	if (libc.find_object(pc, &object) || !object.index || *object.index != INDEX_FORMAT ||
	    !object.index[INDEX_COUNT])
		return NULL;

	base = (char *)object.index;
	pairs = &object.index[INDEX_PAIRS];
	for (high = object.index[INDEX_COUNT]; high - low > 1;) {
		uint32_t middle = low + (high - low) / 2;

		if (base + pairs[2 * middle] <= (char *)pc)
			low = middle;
		else
			high = middle;
	}

	start = base + pairs[2 * low];
	entry = (const int32_t *)(base + pairs[2 * low + 1]);
	if ((char *)&entry[ENTRY_START] + entry[ENTRY_START] != start ||
	    (uintptr_t)pc - (uintptr_t)start >= (uint32_t)entry[ENTRY_SIZE])
		return NULL;

	*bases = (struct table_bases) { .function = start };
	return entry;
}

/* The program may not have aligned the stack, and libgcc relies on it. */
__attribute__((force_align_arg_pointer))
static noinline bool read_row(uintptr_t return_address, struct table_row *row)
{
	struct table_bases bases;

	/*
	 * Without an entry, libgcc would read the code, to see if it ends a signal
	 * handler. The call may be its function's last instruction, so look just
	 * before where it returns to; libgcc looks at the address that it is given.
	 */
	return _Unwind_Find_FDE((void *)(return_address - 1), &bases) &&
	       __frame_state_for((void *)(return_address - 1), row);
}

static noinline bool try_read_row(uintptr_t return_address, struct table_row *row)
{
	void **outer = abort_to, *here[5];
	bool found = false;

	abort_to = here;
	if (!__builtin_setjmp(here))
		found = read_row(return_address, row);
	abort_to = outer;
	return found;
}

/* Return: the rule for the frame that @return_address, which may be any number, returns to. */
struct frame_rule find_frame_rule(uintptr_t return_address)
{
	struct table_row row;
	bool fp_saved;

	/* A thread's first frame has no return address, and a signal's frame is irregular. */
	if (!try_read_row(return_address, &row) ||
	    (row.frame_register != RSP && row.frame_register != RBP) ||
	    row.frame_size <= 0 || row.frame_size > INT32_MAX ||
	    row.where[RIP] != AT_OFFSET || row.offset[RIP] != -(long)sizeof(void *))
		return (struct frame_rule) {};

	fp_saved = row.where[RBP] != IN_REGISTER;
	if (fp_saved && (row.where[RBP] != AT_OFFSET || row.offset[RBP] >= 0 ||
			 row.offset[RBP] < -(long)UINT16_MAX))
		return (struct frame_rule) {};

	return (struct frame_rule) {
		.size		= row.frame_size,
		.saved_fp	= fp_saved ? -row.offset[RBP] : 0,
		.from_fp	= row.frame_register == RBP,
	};
}

#else

struct frame_rule find_frame_rule(uintptr_t return_address __maybe_unused)
{
	return (struct frame_rule) {};
}

#endif
