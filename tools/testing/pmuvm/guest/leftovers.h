/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUVM_LEFTOVERS_H
#define PMUVM_LEFTOVERS_H

/**
 * leftovers_watch() - note a directory whose files are in the guest's memory
 * @path: its name on the host
 * @view: where it is mounted now
 * @changes: if it is an overlay, the upper directory; otherwise the same as @view
 *
 * Return: 0, or -1 with errno set.
 */
int leftovers_watch(const char *path, const char *view, const char *changes);

/* Send the host what has changed in those directories. Nothing else may be running. */
void leftovers_send(void);

#endif /* PMUVM_LEFTOVERS_H */
