# SPDX-License-Identifier: GPL-2.0
"""powerpc's extended registers, in samples from QEMU 10's POWER9 PMU."""
import os
from pathlib import Path

from overlay import cache, sources
from runtests.results import Case

from .booting import TIMEOUT, case, program, registers_at, run, stock_kernel, trouble
from .targets import Guest

# For each register: a mask, and what those bits hold once PMC1 has counted a period of
# instructions. MMCR0 is frozen with an alert, and MMCR1 selects event 2.
EXPECTED = {"mmcr0": (0x8000_0080, 0x8000_0080), "mmcr1": (0xff00_0000, 0x0200_0000),
            "pmc1": (0x8000_0000, 0x8000_0000), "pmc2": (0xffff_ffff, 0)}
SAME_IN_EACH_SAMPLE = ("mmcr0", "mmcr1", "mmcr2", "mmcra", "sier", "sdar", "siar")


def samples(guest: Guest, log: str, *options: str | Path) -> tuple[list[dict[str, int]], str]:
    """Those in the loop of planted registers, or else what went wrong."""
    done = run(guest, log, [
        "env", f"PATH={sources.power_emulator()}:{os.environ['PATH']}", cache.WORK / "bin/pmuvm",
        "--arch", guest.name, "--timeout", TIMEOUT, *options, "--", "perf", "record", "-N", "-I",
        "-e", "instructions:u", "-c", "100000", "-o", f"{log}.data", "--",
        program(guest, "regs_survey"), "--spin"])
    if done.returncode:
        return [], trouble(done)
    loop = int(done.stdout.split()[1], 16)
    done = run(guest, f"{log}-script", [cache.WORK / "bin/perf", "script", "-f", "-i",
                                        f"{log}.data", "-F", "ip,iregs"])
    found = registers_at(loop, done.stdout)
    return found, "" if found else "no sample in the loop"


def pmu_registers(guest: Guest) -> list[Case]:
    ours, problem = samples(guest, "pmu")
    stock, stock_problem = samples(guest, "stock-pmu", *stock_kernel(guest))
    if problem or stock_problem:
        return [case("perf record -e instructions -I", problem or stock_problem)]

    wrong = {name for sample in ours for name, (mask, bits) in EXPECTED.items()
             if sample.get(name, ~bits) & mask != bits}
    different = {name for name in SAME_IN_EACH_SAMPLE
                 if {sample[name] for sample in ours} != {sample[name] for sample in stock}}
    return [case("their values", f"wrong: {sorted(wrong)}" if wrong else ""),
            case("as on stock", f"different: {sorted(different)}" if different else "")]
