// SPDX-License-Identifier: GPL-2.0
#include <linux/types.h>

#include "json-utf8.h"

/* Return: the length of the UTF-8 character at @s, which is not ASCII; 0 if there is none. */
static int utf8_length(const unsigned char *s)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	int len = *s < 0xc0 ? 0 : *s < 0xe0 ? 2 : *s < 0xf0 ? 3 : *s < 0xf8 ? 4 : 0;
	u32 code = *s & (0x7f >> len);

	for (int i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (s[i] & 0x3f);
	}
	return code < least[len] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : len;
}

/*
 * A name is any bytes, but JSON is UTF-8. Prints the character at @s, or the
 * replacement character, and returns how many bytes that took.
 */
int json__put_non_ascii(const char *s, FILE *out)
{
	int len = utf8_length((const unsigned char *)s);

	if (len)
		fwrite(s, 1, len, out);
	else
		fputs("\\ufffd", out);
	return len ?: 1;
}
