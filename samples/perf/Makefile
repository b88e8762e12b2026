# SPDX-License-Identifier: GPL-2.0
# Each .c file is one program, whose right profile its first comment gives.
#
#	make -C samples/perf [O=directory]
#
# orders.cpp is built by hand, with and without -DSPLIT.

O := .
CFLAGS := -O2 -g -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE -fno-omit-frame-pointer
# Without lazy binding, the dynamic linker makes no calls in the middle of a program's.
LDLIBS := -pthread -Wl,-z,now

PROGRAMS := $(patsubst %.c,$(O)/%,$(wildcard *.c))

.PHONY: all clean

all: $(PROGRAMS)

$(O)/%: %.c $(wildcard *.h) Makefile
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)

clean:
	$(RM) $(PROGRAMS)
