// SPDX-License-Identifier: GPL-2.0
/*
 * The few functions of a C library that this one needs, or that the compiler and
 * libgcc call by name. The program may have replaced the real ones.
 */
#include <stdlib.h>
#include <string.h>

#include "preload.h"

THREAD_LOCAL void **abort_to;

void *memset(void *to, int byte, size_t size)
{
	for (char *at = to; size--;)
		*at++ = byte;
	return to;
}

void *memcpy(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((char *)to)[i] = ((const char *)from)[i];
	return to;
}

size_t strlen(const char *text)
{
	size_t len = 0;

	while (text[len])
		len++;
	return len;
}

int strcmp(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return (unsigned char)*a - (unsigned char)*b;
}

/* libgcc gives up this way on an unwind table that it does not understand. */
void abort(void)
{
	__builtin_longjmp(abort_to, 1);
}

bool has_prefix(const char *text, const char *prefix)
{
	while (*prefix && *text++ == *prefix)
		prefix++;
	return !*prefix;
}

const char *last_part(const char *path)
{
	const char *name = path;

	while (*path) {
		if (*path++ == '/')
			name = path;
	}
	return name;
}

/* Moves *@text past the digits, which above 9 are in lower case. */
uint64_t parse_number(const char **text, unsigned int base)
{
	for (uint64_t number = 0;; ++*text) {
		unsigned int digit = **text - (**text >= 'a' ? 'a' - 10 : '0');

		if (digit >= base || (**text > '9' && **text < 'a'))
			return number;
		number = number * base + digit;
	}
}
