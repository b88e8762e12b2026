#!/bin/bash
# The lesser views of a recording read a compressed pipe
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/expect.sh
. "$(dirname "$0")/lib/expect.sh"

perf check feature -q zstd || exit 2
perf record -z -e page-faults:u -c1 -o - -- cat /dev/null >pipe.data 2>log
samples=$(perf script -i pipe.data -F tid | wc -l)
expect_that "there are samples" "$samples > 10"

perf report -i pipe.data --stats >out 2>&1
expect_text "report --stats" "SAMPLE events: +$samples " out
perf report -i pipe.data --tasks >out 2>&1
expect_text "report --tasks" '\| *cat$' out
perf report -i pipe.data --mmaps >out 2>&1
expect_text "report --mmaps" 'r-x.*/cat$' out
perf buildid-list -i pipe.data >out 2>&1
expect_text "buildid-list" '/cat$' out
finish
