/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Telling from the start of a file whether its loader could load the library. perf
 * asks that of the workload, and the library of each program that is run from there.
 */
#ifndef __PERF_ALLOCS_PROGRAM_H
#define __PERF_ALLOCS_PROGRAM_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

/* The kernel reads this much of a script, and goes through this many interpreters. */
#define PROGRAM_HEAD_SIZE	256
#define PROGRAM_DEPTH		6

/* Both sizes of ELF header begin alike. What the file lacks is zeros, as is the last byte. */
union program_head {
	Elf32_Ehdr	elf;
	char		text[PROGRAM_HEAD_SIZE + 1];
};

/* The linker puts this at our own ELF header. */
extern const Elf32_Ehdr __ehdr_start __attribute__((visibility("hidden")));

static inline bool program_is_foreign(const union program_head *head)
{
	for (int i = 0; i < SELFMAG; i++) {
		if (head->text[i] != ELFMAG[i])
			return false;
	}
	return head->elf.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
	       head->elf.e_machine != __ehdr_start.e_machine;
}

/* Return: the interpreter's path, within @head; or NULL if it is no script. */
static inline const char *program_interpreter(union program_head *head)
{
	char *path = head->text + 2, *end;

	if (head->text[0] != '#' || head->text[1] != '!')
		return NULL;

	while (*path == ' ' || *path == '\t')
		path++;
	for (end = path; *end && *end != ' ' && *end != '\t' && *end != '\n';)
		end++;
	*end = '\0';
	return end > path ? path : NULL;
}

#endif /* __PERF_ALLOCS_PROGRAM_H */
