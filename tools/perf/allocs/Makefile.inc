# SPDX-License-Identifier: GPL-2.0
# libperf-allocs.so, for Makefile.perf. It runs inside the program that is being
# measured, so it takes none of perf's flags: no -O0, no sanitizer, no libraries.
LIBALLOCS := libperf-allocs.so
PROGRAMS += $(OUTPUT)$(LIBALLOCS)

# -fno-builtin, or the compiler may turn a wrapper into a call of itself.
LIBALLOCS_CFLAGS := -std=gnu11 -O2 -g -Wall -Wextra -D_GNU_SOURCE -I$(srctree)/tools/include \
	-fPIC -fno-plt -fvisibility=hidden -fasynchronous-unwind-tables \
	$(addprefix -fno-builtin-,malloc calloc realloc free)

# A private unwinder shares no lock with the program's, which allocates while it holds one.
LIBALLOCS_LDFLAGS := -shared -pthread -static-libgcc -Wl,--exclude-libs,ALL \
	-Wl,-z,initfirst,-z,now,-z,noexecstack

$(OUTPUT)$(LIBALLOCS): $(wildcard allocs/*.[ch]) allocs/Makefile.inc
	$(QUIET_LINK)$(CC) $(LIBALLOCS_CFLAGS) $(LIBALLOCS_LDFLAGS) -o $@ $(filter %.c,$^) -ldl
