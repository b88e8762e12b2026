# SPDX-License-Identifier: GPL-2.0
"""The architectures and word sizes, and the compiler for each."""
from dataclasses import dataclass

from overlay import builds, cache

CONFIGS = cache.REPO / "configs" / "cross"

# Nearly all of a small kernel's build is spent parsing headers, a quarter of it for these.
QUICK_FLAGS = "-ftrack-macro-expansion=0 -Wno-misleading-indentation"


@dataclass(frozen=True)
class Toolchain:
    arch: str                   # the kernel's ARCH
    prefix: str | None          # of gcc and binutils; None stands for clang

    @property
    def directory(self) -> str:
        return f"arch/{'x86' if self.arch == 'i386' else self.arch}/"

    def arguments(self) -> list[str]:
        common = [f"ARCH={self.arch}", f"HOSTCC={builds.compiler()}"]
        if self.prefix is None:
            return [*common, "LLVM=-19", "CC=clang-19"]
        return [*common, f"CROSS_COMPILE={self.prefix}", f"CC={builds.compiler(self.prefix)}"]


X86 = Toolchain("i386", "")
POWERPC = Toolchain("powerpc", "powerpc64le-linux-gnu-")
ARM64 = Toolchain("arm64", "aarch64-linux-gnu-")
RISCV = Toolchain("riscv", "riscv64-linux-gnu-")
S390 = Toolchain("s390", "s390x-linux-gnu-")
ARM = Toolchain("arm", "arm-linux-gnueabihf-")
MIPS = Toolchain("mips", "mips64el-linux-gnuabi64-")
LOONGARCH = Toolchain("loongarch", None)


@dataclass(frozen=True)
class Guest:
    """A kernel that pmuvm boots; configs/cross/NAME.config has its options."""

    name: str
    tools: Toolchain
    image: str
    planted: list[str]          # the registers that the selftests fill, as perf names them
    stock_faults: tuple[str, ...] = ()  # the cases of general_regs that show a fault of stock's


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(count)]


GUESTS = {guest.name: guest for guest in (
    Guest("ppc64le", POWERPC, "vmlinux", ["ctr", "link", *numbered("r", 32)]),
    Guest("arm64", ARM64, "arch/arm64/boot/Image", ["sp", "lr", *numbered("x", 30)],
          ("sampling.kernel_under_compat_task_is_labelled_64_bit",)),
    Guest("riscv64", RISCV, "arch/riscv/boot/Image",
          ["ra", "sp", "gp", "tp", *numbered("t", 7), *numbered("s", 12), *numbered("a", 8)],
          ("sampling.compat_task_is_labelled_32_bit",)),
    Guest("s390x", S390, "arch/s390/boot/bzImage", numbered("r", 16)),
)}


@dataclass(frozen=True)
class Variant:
    """A configuration in which the touched files are compiled, but not linked."""

    name: str
    tools: Toolchain
    options: str                # beyond allnoconfig, without their CONFIG_
    perf: bool = True


POWERPC_64 = "PPC64 PPC_BOOK3S_64 PPC_POWERNV"

# x86 selects PERF_EVENTS, so a kernel without it can be had only elsewhere. powerpc is the
# one whose table then differs.
VARIANTS = (
    Variant("i386", X86, "PCI X86_UP_APIC CPU_SUP_INTEL CPU_SUP_AMD"),
    Variant("ppc64", POWERPC, POWERPC_64),
    Variant("ppc64-without-perf", POWERPC, POWERPC_64, perf=False),
    Variant("ppc32", POWERPC, "PPC_BOOK3S_32"),
    Variant("arm64", ARM64, "EXPERT COMPAT ARM64_SVE"),
    Variant("riscv64", RISCV, "ARCH_RV64I MMU COMPAT"),
    Variant("riscv32", RISCV, "NONPORTABLE ARCH_RV32I MMU"),
    Variant("s390x", S390, ""),
    Variant("arm", ARM, "MMU ARCH_MULTI_V7"),
    Variant("mips32", MIPS, "MIPS_MALTA CPU_MIPS32_R2 32BIT CPU_HAS_SMARTMIPS"),
    Variant("mips64", MIPS, "CAVIUM_OCTEON_SOC CPU_BIG_ENDIAN 64BIT"),
    Variant("loongarch64", LOONGARCH, ""),
)
