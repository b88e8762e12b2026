// SPDX-License-Identifier: GPL-2.0
/* Loads each plugin in turn, calls its run(), and unloads it. Built as C, and as C++. */
#include <dlfcn.h>

#include "table.h"

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++) {
		void *plugin = dlopen(argv[i], MODE("deep") ? RTLD_NOW | RTLD_DEEPBIND :
				      MODE("global") ? RTLD_NOW | RTLD_GLOBAL : RTLD_LAZY);

		CHECK(plugin);
		((void (*)(void))dlsym(plugin, "run"))();
		CHECK(!dlclose(plugin));
	}
	use_table();
	return 0;
}
