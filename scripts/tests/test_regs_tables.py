# SPDX-License-Identifier: GPL-2.0
"""Each register table says what the lists that it replaced said, on every architecture.

Both are read with the preprocessor alone, so this also covers what cannot be booted or
compiled here. The same member of the same pt_regs is the same offset.
"""
import re
import subprocess
import unittest
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
BASE = REPO / "build" / "base"
OURS = REPO / "build" / "linux"

# Every way in which an architecture's rows are conditional.
CONFIGURATIONS = {
    "x86": ["CONFIG_X86_64", "CONFIG_X86_32"],
    "powerpc": ["CONFIG_PPC64 CONFIG_PERF_EVENTS", "CONFIG_PPC64", "CONFIG_PERF_EVENTS"],
    "arm64": [""],
    "riscv": [""],
    "s390": [""],
    "arm": [""],
    "mips": ["", "CONFIG_CPU_HAS_SMARTMIPS", "CONFIG_CPU_CAVIUM_OCTEON"],
    "loongarch": [""],
    "csky": ["", "__CSKYABIV2__"],
}
# Members that share a union with the one that the old lists named.
SAME_PLACE = {"csx": "cs", "ssx": "ss"}


def preprocess(text, defines):
    text = re.sub(r"^#include.*", "", text, flags=re.M)
    command = ["cpp", "-P", "-undef", "-nostdinc", *(f"-D{name}" for name in defines.split())]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def rows(arch, defines):
    """(kind, name, field or width, id)"""
    text = preprocess((REPO / f"arch/{arch}/kernel/regs_table.c").read_text(), defines)
    return [(kind, name, SAME_PLACE.get(field, field), perf_id) for kind, name, field, perf_id in
            re.findall(r'REGS_(\w+)\("([^"]+)", ([^,)]+)(?:, (PERF_REG_\w+))?', text)]


def old_names(arch, defines):
    if arch == "s390":
        return {f"r{n}": f"gprs[{n}]" for n in range(16)}
    source = "ptrace/ptrace-view.c" if arch == "powerpc" else "ptrace.c"
    text = re.search(r"^struct pt_regs_offset \{.*?regoffset_table\[\].*?^\};",
                     (BASE / f"arch/{arch}/kernel" / source).read_text(), re.M | re.S)[0]
    found = re.findall(r"\.name = ([^,]+), \.offset = offsetof\(struct pt_regs, ([^)]+)\)",
                       preprocess(text, defines))
    return {"".join(re.findall(r'"([^"]*)"', name)): field for name, field in found}


def abi_ids(arch, defines):
    text = preprocess((BASE / f"arch/{arch}/include/uapi/asm/perf_regs.h").read_text(), defines)
    return [name for name in re.findall(r"^\s*(PERF_REG_\w+)", text, re.M)
            if not name.endswith("_MAX")]


class Tables(unittest.TestCase):
    def test_probe_names_have_their_old_fields(self):
        for arch, configurations in CONFIGURATIONS.items():
            for defines in configurations:
                with self.subTest(arch=arch, defines=defines):
                    ours = [(name, field) for kind, name, field, _ in rows(arch, defines)
                            if kind in ("SHARED", "PROBE", "ALIAS")]
                    self.assertGreaterEqual(len(ours), 16)
                    self.assertCountEqual(ours, old_names(arch, defines).items())

    def test_every_id_of_the_abi_has_one_row(self):
        absent = {
            ("x86", "CONFIG_X86_64"): r"_[DEFG]S$",
            ("x86", "CONFIG_X86_32"): r"_R\d+$",
            ("powerpc", "CONFIG_PPC64"): r"_(MMCR\d|SIER\d|PMC\d|S[DI]AR)$",
            ("powerpc", "CONFIG_PERF_EVENTS"): r"_(MMCR\d|SIER\d|PMC\d|S[DI]AR)$",
        }
        for arch, configurations in CONFIGURATIONS.items():
            for defines in configurations:
                with self.subTest(arch=arch, defines=defines):
                    wanted = [name for name in abi_ids(arch, defines)
                              if not re.search(absent.get((arch, defines), "^$"), name)]
                    self.assertCountEqual([row[3] for row in rows(arch, defines) if row[3]], wanted)

    def test_ids_that_were_positions_in_pt_regs_keep_their_fields(self):
        # Their old lists of names follow pt_regs, member for member.
        for arch in ("riscv", "arm", "csky"):
            for defines in CONFIGURATIONS[arch]:
                with self.subTest(arch=arch, defines=defines):
                    ours = {row[3]: row[2] for row in rows(arch, defines) if row[3]}
                    self.assertEqual(ours, dict(zip(abi_ids(arch, defines),
                                                    old_names(arch, defines).values())))

    def test_ids_that_were_register_numbers_keep_their_fields(self):
        for arch, pc in (("mips", "cp0_epc"), ("loongarch", "csr_era")):
            with self.subTest(arch=arch):
                ours = {row[3]: row[2] for row in rows(arch, "") if row[3]}
                fields = [pc, *(f"regs[{n}]" for n in range(1, 32))]
                self.assertEqual(ours, dict(zip(abi_ids(arch, ""), fields)))

    def test_ids_that_had_a_list_keep_their_fields(self):
        for arch, source in (("x86", "kernel"), ("powerpc", "perf")):
            for defines in CONFIGURATIONS[arch]:
                with self.subTest(arch=arch, defines=defines):
                    text = preprocess((BASE / f"arch/{arch}/{source}/perf_regs.c").read_text(),
                                      defines)
                    old = re.findall(r"\[(\w+)\] = offsetof\(struct pt_regs, ([^)]+)\)", text)
                    ours = [(perf_id, field) for kind, _, field, perf_id in rows(arch, defines)
                            if kind in ("SHARED", "PERF")]
                    # SIER and MMCRA are getters now, which KUnit tests.
                    self.assertCountEqual(ours, [pair for pair in old
                                                 if not pair[0].endswith(("SIER", "MMCRA"))])

    def test_no_old_list_remains(self):
        old = re.compile(r"regoffset_table|pt_regs_offset( \{|\[)|gpr_names|u64 perf_reg_value")
        homes = ("kernel/**/ptrace*.c", "*/perf_regs.c", "*/*/ptrace.h")
        for arch in CONFIGURATIONS:
            with self.subTest(arch=arch):
                files = [path for pattern in homes for path in (OURS / "arch" / arch).glob(pattern)]
                self.assertGreaterEqual(len(files), 3)
                self.assertEqual([path for path in files if old.search(path.read_text())], [])


if __name__ == "__main__":
    unittest.main()
