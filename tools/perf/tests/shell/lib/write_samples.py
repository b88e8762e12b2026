# SPDX-License-Identifier: GPL-2.0
"""Write ./perf.data with the precise samples given on standard input.

A sample is a line of words: "inexact", ip=N, and the lists intr=N,... pmi=N,... chain=N,...
A register set that is left out is empty. stray=N,... adds bytes that belong to no field.
"""
import argparse
import sys

from perf_data import CALLCHAIN, EXACT_IP, IP, REGS_INTR, REGS_PMI, SAMPLE, TID, USER, Writer

CONTEXT_USER = -512


def sample(out: Writer, abi: int, line: str) -> bytes:
    fields = {key: [int(number, 0) for number in value.split(",") if number]
              for key, _, value in (word.partition("=") for word in line.split())}
    body = out.words(*fields["ip"]) + out.task()
    if out.sample_type & CALLCHAIN:
        body += out.words(len(fields["chain"]) + 1, CONTEXT_USER, *fields["chain"])
    for name in "intr", "pmi":
        body += out.words(abi, *fields[name]) if name in fields else out.words(0)
    body += bytes(fields.get("stray", []))
    return out.record(SAMPLE, USER | (0 if "inexact" in fields else EXACT_IP), body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", default="x86_64")
    parser.add_argument("--big-endian", action="store_true")
    parser.add_argument("--mask", type=lambda text: int(text, 0), default=1 << 8)
    parser.add_argument("--abi", type=int, default=2)
    parser.add_argument("--chains", action="store_true")
    parser.add_argument("--program", help="a program that is not position-independent")
    args = parser.parse_args()

    out = Writer(IP | TID | REGS_INTR | REGS_PMI | (CALLCHAIN if args.chains else 0),
                 args.mask, args.arch, args.big_endian)
    records = [out.mmap(0x400000, 0x100000, args.program)] if args.program else []
    with open("perf.data", "wb") as file:
        out.write(file, records + [sample(out, args.abi, line) for line in sys.stdin])


if __name__ == "__main__":
    main()
