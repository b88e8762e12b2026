// SPDX-License-Identifier: GPL-2.0
/* A library whose constructor allocates, and changes the environment in place. */
#include "table.h"

static void __attribute__((constructor)) early(int argc, char **argv, char **envp)
{
	while (envp[1])
		envp++;
	*envp = NULL;
	use_table();
}
