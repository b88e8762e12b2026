# SPDX-License-Identifier: GPL-2.0
# libperf-allocs.so, for Makefile.perf. It runs inside the program that is being
# measured, so it takes none of perf's flags: no -O0, no sanitizer, no libraries.
LIBALLOCS := libperf-allocs.so
PROGRAMS += $(OUTPUT)$(LIBALLOCS)

# Freestanding, or the compiler may turn the loop in memset() into a call of memset().
LIBALLOCS_CFLAGS := -std=gnu11 -O2 -g -Wall -Wextra -Wno-missing-field-initializers \
	-D_GNU_SOURCE -U_FORTIFY_SOURCE -I$(srctree)/tools/include -fPIC -ffreestanding \
	-fvisibility=hidden -fno-stack-protector -fasynchronous-unwind-tables

# Some callers do not align the stack, which a vector register's store would not survive.
# Without such registers, gcc would make its vectors in memory, which is slow.
ifeq ($(SRCARCH),x86)
LIBALLOCS_CFLAGS += -mno-sse -fno-tree-vectorize
endif

# libgcc would choose between two kinds of atomic instruction by asking the C library.
ifeq ($(SRCARCH),arm64)
LIBALLOCS_CFLAGS += -mno-outline-atomics
endif

LIBALLOCS_LIBS := -lgcc_eh -lgcc
# There, gcc calls a function for an atomic operation on a byte.
ifeq ($(SRCARCH),riscv)
LIBALLOCS_LIBS += -l:libatomic.a
endif

# With -z defs, a call of anything outside is an error here, and not in a program.
LIBALLOCS_LDFLAGS := -shared -nostdlib -Wl,--version-script=allocs/exports.map \
	-Wl,-z,initfirst,-z,now,-z,defs,-z,noexecstack,--eh-frame-hdr

# libgcc refers to these in code that is never called here. They are not to be imported.
LIBALLOCS_LDFLAGS += -Wl,--defsym=pthread_once=abort,--defsym=__pthread_key_create=abort
LIBALLOCS_LDFLAGS += -Wl,--defsym=raise=abort

$(OUTPUT)$(LIBALLOCS): $(wildcard allocs/*)
	$(QUIET_LINK)$(CC) $(LIBALLOCS_CFLAGS) $(LIBALLOCS_LDFLAGS) -o $@ $(filter %.c,$^) \
		$(LIBALLOCS_LIBS)
