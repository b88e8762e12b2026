/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers in as few bytes as they need: seven bits in each, the lowest first. */
#ifndef __PERF_ALLOCS_LEB128_H
#define __PERF_ALLOCS_LEB128_H

#include <linux/types.h>
#include <stdbool.h>

#define LEB128_MAX_LEN	10

/**
 * struct leb128 - a place in a buffer
 * @pos: the next byte
 * @end: the end of the numbers, or of the room for them
 * @bad: a number that was read was cut short or too long, and was taken for 0
 */
struct leb128 {
	u8	*pos;
	u8	*end;
	bool	bad;
};

/* The caller has made sure of the room. */
static inline void leb128__put(struct leb128 *at, u64 value)
{
	u8 *pos = at->pos;

	for (; value > 0x7f; value >>= 7)
		*pos++ = value | 0x80;
	*pos++ = value;
	at->pos = pos;
}

/* Puts the difference from *@last, with its sign in the lowest bit, and updates *@last. */
static inline void leb128__put_change(struct leb128 *at, u64 *last, u64 value)
{
	u64 delta = value - *last;

	*last = value;
	leb128__put(at, delta << 1 ^ -(delta >> 63));
}

static inline u64 leb128__get(struct leb128 *at)
{
	u64 value = 0;

	for (int shift = 0; shift < 64 && at->pos < at->end; shift += 7) {
		u8 byte = *at->pos++;

		value |= (u64)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
	at->bad = true;
	return 0;
}

static inline u64 leb128__get_change(struct leb128 *at)
{
	u64 value = leb128__get(at);

	return value >> 1 ^ -(value & 1);
}

#endif /* __PERF_ALLOCS_LEB128_H */
