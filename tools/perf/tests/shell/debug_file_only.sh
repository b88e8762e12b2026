#!/bin/bash
# perf reads a recording of a program of which only the debug file is left
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/expect.sh
. "$(dirname "$0")/lib/expect.sh"

# A function that is both called and pointed to goes through .plt.got.
cc -g -xc -o program - <<'END' || exit 1
#include <stdlib.h>
#include <unistd.h>

char pages[1 << 20];
void (*volatile pointer)(int);

void touch(void)
{
	for (unsigned long i = 0; i < sizeof(pages); i += getpagesize())
		pages[i] = 1;
}

int main(void)
{
	touch();
	pointer = exit;
	exit(0);
}
END
perf record -q -N -e page-faults:u -c1 -o perf.data ./program

debug=root/usr/lib/debug$(pwd -P)/program.debug
mkdir -p "$(dirname "$debug")"
objcopy --only-keep-debug program "$debug"
rm program

perf script -i perf.data --symfs root -F ip,sym,dso >samples
expect "perf script's status" 0 $?
expect_text "the program's samples" '/program\)$' samples
finish
