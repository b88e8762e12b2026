# SPDX-License-Identifier: GPL-2.0
"""Write a recording in pipe format whose right summary is known, without any PMU.

It has two events. cycles:pp has 40 samples, of which every fourth is inexact, and
page-faults has 5. The ring lost 7 records, and the driver dropped 2 + 3 samples.
"""
import argparse
import struct
import sys

LOST, SAMPLE, LOST_SAMPLES, HEADER_ATTR, EVENT_UPDATE = 2, 9, 13, 64, 78
MISC_USER, MISC_EXACT_IP, MISC_COLLISION = 2, 1 << 14, 1 << 3
UPDATE_NAME, UPDATE_PRECISE = 2, 0x70726563
IP_TID_TIME_ADDR_ID_DATA_SRC, FORMAT_ID_LOST = 0x804f, 0x14
PRECISE_2, SAMPLE_ID_ALL = 16, 18   # bits of the attribute's flags, on a little-endian machine
CYCLES, FAULTS, PID = 101, 102, 4242

SUMMARY = """asked_name:\tcycles:P
asked_level:\t4
precise_source:\tpebs
precise_regs:\t0xff03ff
batching_blockers:\tcallchain
delivered:\t40
lost_collision:\t11
lost_bpf:\t6
lost_ring_full:\t310
a_later_key:\twith any value
"""


class Writer:
    def __init__(self, order: str) -> None:
        self.order = order
        self.data = self.pack("QQ", int.from_bytes(b"PERFILE2", "little"), 16)

    def pack(self, layout: str, *values: int) -> bytes:
        return struct.pack(self.order + layout, *values)

    def record(self, kind: int, misc: int, body: bytes) -> None:
        body += bytes(-len(body) % 8)
        self.data += self.pack("IHH", kind, misc, 8 + len(body)) + body

    def event(self, ident: int, kind: int, config: int, bits: list[int]) -> None:
        # A big-endian compiler lays bit fields out from the other end.
        flags = sum(1 << (63 - bit if self.order == ">" else bit) for bit in bits)
        attr = self.pack("IIQQQQQ", kind, 136, config, 1000, IP_TID_TIME_ADDR_ID_DATA_SRC,
                         FORMAT_ID_LOST, flags)
        self.record(HEADER_ATTR, 0, attr.ljust(136, b"\0") + self.pack("Q", ident))

    def update(self, kind: int, ident: int, text: str) -> None:
        self.record(EVENT_UPDATE, 0, self.pack("QQ", kind, ident) + text.encode() + b"\0")

    def sample_id(self, ident: int, time: int) -> bytes:
        pid = PID if time else 0
        return self.pack("IIQQ", pid, pid, time, ident)

    def sample(self, ident: int, time: int, ip: int, exact: bool) -> None:
        self.record(SAMPLE, MISC_USER | MISC_EXACT_IP * exact,
                    self.pack("QIIQQQQ", ip, PID, PID, time, 0x7000, ident, 2))

    def lost_samples(self, ident: int, time: int, misc: int, count: int) -> None:
        self.record(LOST_SAMPLES, misc, self.pack("Q", count) + self.sample_id(ident, time))


def with_checksum(text: str) -> str:
    checksum = 0
    for byte in text.encode():
        checksum = (checksum * 31 + byte) & 0xffffffff
    return f"{text}checksum:\t{checksum:08x}\n"


def synthesize(options: argparse.Namespace) -> bytes:
    out = Writer(">" if options.big_endian else "<")
    out.event(CYCLES, 0, 0, [PRECISE_2, SAMPLE_ID_ALL])
    out.event(FAULTS, 1, 2, [SAMPLE_ID_ALL])
    out.update(UPDATE_NAME, CYCLES, "cycles:pp")
    out.update(UPDATE_NAME, FAULTS, "page-faults")

    for n in range(40):
        exact = n % 4 != 0 and not options.none_exact
        out.sample(CYCLES, 1000 + n, 0x1000 if exact else 0x2000, exact)
    for n in range(5):
        out.sample(FAULTS, 2000 + n, 0x3000, False)
    out.record(LOST, 0, out.pack("QQ", FAULTS, 7) + out.sample_id(FAULTS, 3000))
    out.lost_samples(CYCLES, 3001, 0, 2)
    out.lost_samples(CYCLES, 3002, MISC_COLLISION, 3)
    if options.totals:
        out.lost_samples(CYCLES, 0, 0, 6)
        out.lost_samples(FAULTS, 0, 0, 1)

    text = with_checksum(SUMMARY)
    if options.summary == "changed":
        text = text.replace("310", "311")
    elif options.summary == "nonsense":
        text = with_checksum("delivered:\tmany\n")
    if options.summary:
        out.update(UPDATE_PRECISE, 999 if options.summary == "orphan" else CYCLES, text)
    return out.data


def mark_exact(stream: bytes) -> bytes:
    """Flag all samples of a real recording in pipe format but every fourth as exact."""
    data, offset, samples = bytearray(stream), 16, 0
    while offset < len(data):
        kind, misc, size = struct.unpack_from("IHH", data, offset)
        if kind == SAMPLE:
            struct.pack_into("H", data, offset + 4, misc | MISC_EXACT_IP * (samples % 4 != 0))
            samples += 1
        offset += size
    return bytes(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--big-endian", action="store_true")
    parser.add_argument("--none-exact", action="store_true")
    parser.add_argument("--totals", action="store_true",
                        help="repeat the ring's losses by event, as perf record does")
    parser.add_argument("--summary", choices=["good", "changed", "nonsense", "orphan"])
    parser.add_argument("--mark-exact", action="store_true", help=mark_exact.__doc__)
    options = parser.parse_args()
    sys.stdout.buffer.write(mark_exact(sys.stdin.buffer.read()) if options.mark_exact
                            else synthesize(options))


if __name__ == "__main__":
    main()
