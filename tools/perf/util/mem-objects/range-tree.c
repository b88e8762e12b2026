// SPDX-License-Identifier: GPL-2.0
/*
 * Address ranges, in a tree that is copied in constant time.
 *
 * A forked child inherits all of its parent's blocks, and mostly calls exec()
 * at once. Copying an rbtree for it would cost forks times blocks. This is a
 * treap whose nodes are shared between copies, and copied when one changes.
 * Each function that takes or returns a node takes or returns a reference.
 */
#include <err.h>
#include <linux/hash.h>
#include <stdlib.h>

#include "range-tree.h"

/* What a search reads comes first, to lie in one cache line. */
struct range_node {
	struct range_node	*left, *right;
	u32			refs;
	u32			priority;
	struct range		range;
};

static struct range_node *node__new(const struct range *range)
{
	struct range_node *node = malloc(sizeof(*node));
	u64 mixed = range->start * GOLDEN_RATIO_64;

	/* Half of a split or a merge cannot be undone. */
	if (!node)
		errx(1, "out of memory for address ranges");

	/* One multiplication leaves evenly spaced addresses in a pattern. */
	mixed = (mixed ^ mixed >> 32) * GOLDEN_RATIO_64;
	*node = (struct range_node) { .range = *range, .refs = 1, .priority = mixed >> 32 };
	return node;
}

static struct range_node *node__get(struct range_node *node)
{
	if (node)
		node->refs++;
	return node;
}

static void node__put(struct range_node *node)
{
	if (!node || --node->refs)
		return;
	node__put(node->left);
	node__put(node->right);
	free(node);
}

/* Return: @node, or a copy of it, that no other tree sees. */
static struct range_node *node__own(struct range_node *node)
{
	struct range_node *copy;

	if (node->refs == 1)
		return node;

	copy = node__new(&node->range);
	copy->left = node__get(node->left);
	copy->right = node__get(node->right);
	node->refs--;
	return copy;
}

static void merge(struct range_node **link, struct range_node *below, struct range_node *above)
{
	while (below && above) {
		if (below->priority > above->priority) {
			*link = node__own(below);
			link = &(*link)->right;
			below = *link;
		} else {
			*link = node__own(above);
			link = &(*link)->left;
			above = *link;
		}
	}
	*link = below ?: above;
}

/* Return: the link to follow from *@link towards @start, now safe to change. */
static struct range_node **descend(struct range_node **link, u64 start)
{
	*link = node__own(*link);
	return start < (*link)->range.start ? &(*link)->left : &(*link)->right;
}

static bool overlap(const struct range *a, const struct range *b)
{
	return a->start < b->end && b->start < a->end;
}

/*
 * @range is not empty. Its neighbours are on the way to its place, so one walk both
 * checks and adds. Return: false, with nothing added, if it overlaps another.
 */
bool range_tree__add(struct range_tree *tree, const struct range *range)
{
	struct range_node *node = node__new(range), *rest;
	struct range_node **link = &tree->root, **below = &node->left, **above = &node->right;
	bool clash = false;

	while (*link && (*link)->priority >= node->priority) {
		clash |= overlap(&(*link)->range, range);
		link = descend(link, range->start);
	}

	/* Split what hangs here between the new node's sides. */
	for (rest = *link; rest;) {
		rest = node__own(rest);
		clash |= overlap(&rest->range, range);
		if (rest->range.start < range->start) {
			*below = rest;
			below = &rest->right;
			rest = rest->right;
		} else {
			*above = rest;
			above = &rest->left;
			rest = rest->left;
		}
	}
	*below = NULL;
	*above = NULL;

	*link = node;
	if (clash) {
		merge(link, node->left, node->right);
		free(node);
	}
	return !clash;
}

/* Moves the range that begins at @start to *@range. Return: false if there is none. */
bool range_tree__take(struct range_tree *tree, u64 start, struct range *range)
{
	struct range_node **link = &tree->root;
	struct range_node *node;

	while (*link && (*link)->range.start != start)
		link = descend(link, start);
	if (!*link)
		return false;

	node = node__own(*link);
	*range = node->range;
	merge(link, node->left, node->right);
	free(node);
	return true;
}

/* Return: the last range that starts at or below @addr, valid until the tree changes. */
const struct range *range_tree__floor(const struct range_tree *tree, u64 addr)
{
	const struct range_node *node = tree->root;
	const struct range *best = NULL;

	while (node) {
		if (node->range.start <= addr) {
			best = &node->range;
			node = node->right;
		} else {
			node = node->left;
		}
	}
	return best;
}

/* Return: the range that holds @addr, valid until the tree changes. */
const struct range *range_tree__find(const struct range_tree *tree, u64 addr)
{
	const struct range *range = range_tree__floor(tree, addr);

	return range && addr < range->end ? range : NULL;
}

/* Take out @start to @end, cutting the ranges that reach beyond. */
void range_tree__remove(struct range_tree *tree, u64 start, u64 end)
{
	const struct range *found;

	while (start < end && (found = range_tree__floor(tree, end - 1)) && found->end > start) {
		struct range piece = *found, rest;

		range_tree__take(tree, piece.start, &piece);
		if (piece.end > end) {
			rest = piece;
			rest.start = end;
			range_tree__add(tree, &rest);
		}
		if (piece.start < start) {
			rest = piece;
			rest.end = start;
			range_tree__add(tree, &rest);
		}
		end = piece.start;
	}
}

/* Put @range in the place of whatever it overlaps. An empty one changes nothing. */
void range_tree__insert(struct range_tree *tree, const struct range *range)
{
	if (range->start >= range->end)
		return;
	range_tree__remove(tree, range->start, range->end);
	range_tree__add(tree, range);
}

void range_tree__copy(struct range_tree *to, const struct range_tree *from)
{
	struct range_node *old = to->root;

	to->root = node__get(from->root);
	node__put(old);
}

void range_tree__clear(struct range_tree *tree)
{
	node__put(tree->root);
	tree->root = NULL;
}
