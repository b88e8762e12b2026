// SPDX-License-Identifier: GPL-2.0
/* A library whose functions have the names of wrapped ones, and other meanings. */
#include <stdio.h>

#define NAMESAKE(name)									\
	static __attribute__((used)) double own_##name(long a, long b, long c, long d,	\
						       long e, long f, long g, double h)	\
	{										\
		return a + b + c + d + e + f + g + h;					\
	}										\
	typeof(own_##name) name __attribute__((alias("own_" #name)))

NAMESAKE(unshare);
NAMESAKE(setns);
NAMESAKE(cfree);
NAMESAKE(mi_new);
NAMESAKE(mi_free);

#define CALL(name) printf(#name ": %f\n", name(1L << 40, 1L << 41, 3, 4, 5, 6, 7, 0.5))

void run(void)
{
	CALL(unshare);
	CALL(setns);
	CALL(cfree);
	CALL(mi_new);
	CALL(mi_free);
}
