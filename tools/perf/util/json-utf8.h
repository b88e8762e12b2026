/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_JSON_UTF8_H
#define __PERF_JSON_UTF8_H

#include <stdio.h>

int json__put_non_ascii(const char *s, FILE *out);

#endif /* __PERF_JSON_UTF8_H */
