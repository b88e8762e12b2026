# SPDX-License-Identifier: GPL-2.0
"""Print "MODE IP exact|inexact" for each precise sample in the PMU model's log after an offset."""
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[4] / "testing/pmuvm/qemu/scripts"))

from pmu_truth import LAYOUT, Entry, Flag, Type, unpack  # noqa: E402


def main() -> None:
    with open(sys.argv[1], "rb") as log:
        log.seek(int(sys.argv[2]))
        data = log.read()

    samples: list[Entry] = []
    for offset in range(0, len(data), LAYOUT.size):
        if data[offset] not in (Type.PEBS, Type.IBS_OP, Type.ERASED):
            continue
        entry = unpack(data[offset:offset + LAYOUT.size])
        if entry.type == Type.ERASED:
            # A stop wrote over this CPU's latest sample, so no driver could know of it.
            samples.remove(next(each for each in reversed(samples) if each.cpu == entry.cpu))
        else:
            samples.append(entry)

    for entry in samples:
        print("user" if entry.cpl else "kernel", f"{entry.ip:x}",
              "inexact" if entry.flags & Flag.RIP_INVALID.value else "exact")


if __name__ == "__main__":
    main()
