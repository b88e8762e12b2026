#!/bin/bash
# Variables have their own names, and a rebuilt binary gives no source lines
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/data_addr.sh
. "$(dirname "$0")/lib/data_addr.sh"

[ "$(getconf PAGESIZE)" = 4096 ] || exit 2

# Elsewhere, the linkers put every variable before the end of .bss.
MEDIUM=()
[ "$(uname -m)" = x86_64 ] && MEDIUM=(-mcmodel=medium)

# misnamed: the variables in record.out, lines of NAME ADDRESS SIZE, that have no sample, or
# whose name and offset are not on exactly the samples with an address inside them
misnamed() {
	perf script -i perf.data -F addr,sym,symoff 2>/dev/null >samples
	python3 - <<-'EOF'
		variables = [line.split() for line in open("record.out")]
		samples = [(line.split() + [""])[:2] for line in open("samples")]
		for name, start, size in variables:
		    offsets = [(int(addr, 16) - int(start, 16), sym) for addr, sym in samples]
		    want = [f"{name}+{at:#x}" for at, _ in offsets if 0 <= at < int(size)]
		    got = [sym for _, sym in offsets if sym.startswith(name + "+")]
		    if not want or want != got:
		        print(f"{name}: {len(set(want) & set(got))} of {len(set(want))}", end="; ")
		if not variables:
		    print("no variables")
	EOF
}

# all_named WHAT COMMAND...
all_named() {
	faults -- "${@:2}"
	expect "$1" "" "$(misnamed)"
}

test_short_names() {
	build plain data_variables.c
	all_named "names that spell C++ types" ./plain
	expect "the same by var_daddr" 3 "$(rows var_daddr | grep -Ec '\|(a|f|PKc) \(plain\)$')"

	echo 'namespace n { char v[1 << 16]; } int main() { n::v[1 << 15] = 1; }' >mangled.cpp
	c++ mangled.cpp -o mangled || exit 1
	faults -- ./mangled
	expect "C++ names are still demangled" 1 "$(rows var_daddr | grep -c '|n::v (mangled)$')"
}

test_layouts() {
	local linker flags

	echo 'void *run(void *); int main(void) { return !!run(0); }' >caller.c
	for linker in bfd gold lld; do
		flags=("${MEDIUM[@]}" "-fuse-ld=$linker")

		build layout data_variables.c "${flags[@]}" -fPIE -pie
		all_named "$linker: PIE" ./layout
		build layout data_variables.c "${flags[@]}" -fno-PIE -no-pie
		all_named "$linker: at a fixed address" ./layout
		build layout data_variables.c "${flags[@]}" -DALIGN=0x200000 -fno-PIE -no-pie
		all_named "$linker: .bss aligned to 2 MiB" ./layout

		build liblayout.so data_variables.c "${flags[@]}" -DLIBRARY -shared -fPIC
		cc caller.c ./liblayout.so -o caller || exit 1
		all_named "$linker: library" ./caller
		build liblayout.so data_variables.c "${flags[@]}" -DLIBRARY -shared -fPIC \
		      -DALIGN=0x200000
		all_named "$linker: library with such a .bss" ./caller

		# lld does not know large COMMON blocks.
		[ $linker = lld ] && flags=(-fuse-ld=lld)
		gfortran "${flags[@]}" -o fortran "$testlib/data_variables.f90" || exit 1
		all_named "$linker: Fortran" ./fortran
	done
}

# With data after it, .bss has offsets far from those of .data, but may share a cache line.
test_shared_line() {
	[ ${#MEDIUM[@]} = 0 ] && return
	cat >line.c <<-'EOF'
		#include <sys/mman.h>
		char large[1 << 17] = { 1 };
		__attribute__((aligned(4096))) volatile char last_data[4096 + 8] = { 1 };
		volatile char first_zero;
		int main(void)
		{
			for (int i = 0; i < 200; i++) {
				madvise((char *)last_data + 4096, 4096, MADV_DONTNEED);
				*(i % 2 ? &first_zero : last_data + 4096) = 1;
			}
		}
	EOF
	cc "${MEDIUM[@]}" -fuse-ld=bfd line.c -o line || exit 1
	faults -- ./line
	expect "a variable in the last page of .data" 100 "$(rows var_daddr | samples ^first_zero)"
	expect_that "its line is one row" "$(rows dcacheline | cut -d '|' -f 1 | sort -n |
					     tail -n 1) >= 200"
}

test_first_thread_exits() {
	local pid tool

	all_named "a thread that starts after the first has exited" ./plain thread
	all_named "a child of such a process" ./plain fork
	all_named "after another thread's exec" ./plain exec

	mkfifo go ready control ack
	./plain wait <go 2>ready >variables &
	pid=$!
	exec 7>go 8<>control 9<>ack
	read -r _ <ready
	faults -D -1 --control fifo:control,ack -p $pid 7>&- &
	tool=$!
	echo enable >&8
	read -r -t 120 _ <&9
	exec 7>&- 8>&- 9>&-
	wait $pid $tool
	mv variables record.out
	expect "attaching after it has exited" "" "$(misnamed)"
}

test_sections() {
	local size

	cat >sections.c <<-'EOF'
		#include <stdio.h>
		asm(".pushsection first_data, \"aw\"; .balign 4096\n"
		    ".globl label; label: .zero 8192; .popsection\n"
		    ".pushsection second, \"aw\"; .balign 4096\n"
		    ".zero 8192; .popsection");
		extern char label[], __start_second[];
		int main(void)
		{
			label[4096] = __start_second[4096] = 1;
			printf("label %p 8192\n", label);
		}
	EOF
	cc sections.c -o sections || exit 1
	all_named "a label reaches the end of its section, and no further" ./sections

	# Given an offset, it writes where it may not: a fault that is sure to be sampled.
	cat >markers.c <<-'EOF'
		#include <stdlib.h>
		extern char _DYNAMIC[];
		static volatile char zero[1 << 16];
		int main(int argc, char **argv)
		{
			zero[4096] = 1;
			if (argc > 1)
				_DYNAMIC[strtol(argv[1], NULL, 16)] = 1;
		}
	EOF
	cc -rdynamic -Wl,-z,relro markers.c -o markers || exit 1
	size=$(objdump -h markers | awk '$2 == ".dynamic" { print $3 }')
	ulimit -c 0
	faults -- ./markers "$size" 2>/dev/null
	expect "what follows .dynamic is not _DYNAMIC" 0 \
	       "$(rows symbol_daddr,dso_daddr |
		  samples "_DYNAMIC\\+$(printf %#x "0x$size")\\|markers")"

	cc -O1 -rdynamic -s -o stripped markers.c || exit 1
	faults -- ./stripped
	expect "a stripped program's .bss is not _edata" "" \
	       "$(rows symbol_daddr | grep -E '\] (_edata|__bss_start)')"
}

# lines COMMAND...: how many of its lines of output name a line of the workload
lines() {
	perf "$@" -i perf.data 2>lines.err | grep -Ec "(old|new)\.c(:[0-9]+|\s*$)|^\|[0-9]+ "
}

each_view() {
	local view

	for view in "report --stdio -s srcline" "report --stdio -s srcfile" \
		    "report --stdio -g caller,srcline -s sym" "script -F ip,srcline" \
		    "script -F ip,sym,srcline --inline" "script -F ip,srccode" \
		    "annotate --stdio -l -s touch"; do
		# shellcheck disable=SC2086
		expect_that "$1: $view" "$(lines $view) $2"
	done
}

test_rebuilt() {
	local id

	cp "$testlib/data_variables.c" old.c
	{ echo 'struct moved { int x; } moved;'; cat old.c; } >new.c
	cc -g -pthread -o rebuilt old.c || exit 1
	faults -N -g -- ./rebuilt
	each_view "lines before a rebuild" "> 0"

	mv rebuilt kept
	cc -g -pthread -o rebuilt new.c || exit 1
	each_view "none after it" "== 0"

	# Symbols from a debug file lead annotate to the binary.
	id=$(perf buildid-list -i kept)
	mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}" "root$PWD"
	cp kept "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	cp rebuilt "root$PWD"
	perf annotate --stdio -l --symfs root -i perf.data -s touch >annotate.out 2>&1
	expect_text "annotate says why it shows nothing" 'has been rebuilt' annotate.out
}

test_cached_copy() {
	cat >typed.c <<-'EOF'
		struct NAME { char head[65536]; long member; char tail[65536]; };
		struct NAME *volatile pointer, variable;
		__attribute__((noinline)) void set(struct NAME *p) { p->member = 1; }
		int main(void) { set(pointer = &variable); }
	EOF
	cc -O1 -g -DNAME=before typed.c -o typed || exit 1
	faults -- ./typed
	rm typed
	cc -O1 -g -DNAME=after typed.c -o typed || exit 1
	expect "lines come from the cached copy" 1 "$(rows sym,srcline | samples 'set\|typed.c:3$')"
	[ "$(uname -m)" = x86_64 ] || return
	expect "and so do types" 1 "$(rows sym,type | samples 'set\|struct before$')"
}

test_only_a_caller() {
	echo 'void pass(void (*f)(void)) { f(); }' >pass.c
	cat >callee.c <<-'EOF'
		void pass(void (*f)(void));
		static void spin(void)
		{
			volatile long i[FRAME] = { 0 };
			while (++i[0] < 100000000);
		}
		int main(void) { pass(spin); }
	EOF
	cc -g -shared -fPIC -o libpass.so pass.c || exit 1
	cc -DFRAME=100 callee.c ./libpass.so -o callee || exit 1
	perf record -q -N -g -e cpu-clock:u -o perf.data ./callee
	expect "a library that is only in call chains has its build id recorded" 1 \
	       "$(perf buildid-list -i perf.data | grep -c libpass)"

	cc -O1 -fomit-frame-pointer -DFRAME=100 callee.c ./libpass.so -o callee || exit 1
	perf record -q --call-graph dwarf -F 200 -e cpu-clock:u -o perf.data ./callee
	rm callee
	cc -O1 -fomit-frame-pointer -DFRAME=200 callee.c ./libpass.so -o callee || exit 1
	expect_that "stacks are unwound by the cached copy" \
		    "$(perf script -i perf.data -F ip,sym | grep -cw main) > 0"
}

test_short_names
test_layouts
test_shared_line
test_first_thread_exits
test_sections
test_rebuilt
test_cached_copy
test_only_a_caller
finish
