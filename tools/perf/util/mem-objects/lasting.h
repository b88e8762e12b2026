/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_LASTING_H
#define __PERF_DATA_LASTING_H

#include <stddef.h>

struct alloc_site;
struct data_object;

int alloc_site__lasting_name(const struct alloc_site *site, char *bf, size_t size);
int data_object__lasting_name(const struct data_object *object, char *bf, size_t size);

#endif /* __PERF_DATA_LASTING_H */
