/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_RANGE_TREE_H
#define __PERF_RANGE_TREE_H

#include <linux/types.h>

/**
 * struct range - some addresses, and what they are
 * @start: the first address
 * @end: the one after the last
 * @time: when they became that
 * @data: the user's
 */
struct range {
	u64	start;
	u64	end;
	u64	time;
	void	*data;
};

struct range_node;

/* Ranges that do not overlap. A zeroed tree is empty. */
struct range_tree {
	struct range_node *root;
};

/* Told of each piece that is taken out of a tree. */
typedef void range_gone_fn(const struct range *piece, void *arg);

const struct range *range_tree__floor(const struct range_tree *tree, u64 addr);
const struct range *range_tree__find(const struct range_tree *tree, u64 addr);
void range_tree__insert(struct range_tree *tree, const struct range *range,
			range_gone_fn *gone, void *arg);
void range_tree__remove(struct range_tree *tree, u64 start, u64 end,
			range_gone_fn *gone, void *arg);
void range_tree__copy(struct range_tree *to, const struct range_tree *from);
void range_tree__clear(struct range_tree *tree);

#endif /* __PERF_RANGE_TREE_H */
