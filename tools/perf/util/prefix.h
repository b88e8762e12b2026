/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PREFIX_H
#define __PERF_PREFIX_H

const char *perf_prefix(char *buf, const char *helpers, const char *built_in);

#endif /* __PERF_PREFIX_H */
