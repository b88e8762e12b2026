#!/bin/bash
# perf finds its own scripts, helpers and man pages
# SPDX-License-Identifier: GPL-2.0
# pmuvm: host
# pmuvm: --cpu icelake

# shellcheck source=lib/expect.sh
. "$(dirname "$0")/lib/expect.sh"

# A copy, so that nothing is found for being where perf was built to look.
prefix=$(dirname "$(dirname "$(readlink -f "$(command -v perf)")")")
mkdir moved moved/bin moved/share
cp "$prefix/bin/perf" moved/bin
ln -s "$prefix/libexec" moved
ln -s "$prefix/share/man" moved/share
perf=$PWD/moved/bin/perf
export MANPAGER=cat

expect "the helpers' directory" "$(pwd -P)/moved/libexec/perf-core" "$("$perf" --exec-path)"
"$perf" script -l >list 2>&1
expect_text "perf script -l" '^ +stackcollapse ' list

"$perf" record -e page-faults:u -c1 -o perf.data true 2>log
expect "perf record misses nothing, with or without libbpf" "" "$(grep -v '^\[ perf record' log)"
samples=$("$perf" script -F comm | wc -l)
collapsed=$("$perf" script report stackcollapse | awk '{ n += $NF } END { print n + 0 }')
expect_that "perf script report" "$samples > 0 && $collapsed == $samples"

"$perf" archive >/dev/null
tar -tf perf.data.tar.bz2 >archived
expect_text "perf archive" '^\.build-id/' archived

"$perf" help record >page 2>&1
expect_text "perf help record" '--intr-regs' page
expect_text "is this perf's page" '--exact-only' page
"$perf" mem --help >page 2>&1
expect_text "perf mem --help" '--ldlat' page
expect_text "is this perf's too" '--allocs' page
finish
