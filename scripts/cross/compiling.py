# SPDX-License-Identifier: GPL-2.0
"""Compile the files that the series touches, with W=1, in one configuration; link our library."""
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from overlay import builds, cache, tree
from overlay.steps import Failure, output
from overlay.text import read, write

from .targets import QUICK_FLAGS, Guest, Variant

WITH_PERF = "PERF_EVENTS KUNIT RUNTIME_TESTING_MENU REGS_TABLE_KUNIT_TEST"
WARNING = re.compile(r"^\S*linux/([^\s:]+):\d+(?::\d+)?: warning: .*", re.M)


def is_built(source: Path, config: list[str]) -> bool:
    """kbuild compiles any file that it is asked for, even one that is configured out."""
    if source.parent.name in ("events", "perf") and "CONFIG_PERF_EVENTS=y" not in config:
        return False
    rule = re.search(rf"^obj-\$\((\w+)\).*\s{source.stem}\.o\b",
                     read(source.with_name("Makefile")), re.M)
    return not rule or f"{rule[1]}=y" in config


def touched_sources(variant: Variant, linux: tree.Tree, config: list[str]) -> list[str]:
    return [name for name in linux.touched()
            if name.endswith(".c") and builds.in_kernel(name)
            and (not name.startswith("arch/") or name.startswith(variant.tools.directory))
            and is_built(linux.path / name, config)]


def new_warnings(log: str, linux: tree.Tree) -> Iterator[str]:
    """The base is not free of W=1 warnings; ours are those on lines that it does not have."""
    for warning in WARNING.finditer(log):
        name, number = warning[1], int(warning[0].split(":")[1])
        if not (linux.path / name).exists():
            continue
        line = read(linux.path / name).split("\n")[number - 1]
        if not (linux.base / name).exists() or line not in read(linux.base / name).split("\n"):
            yield warning[0]


def perf_symbols(variant: Variant, objects: list[Path]) -> list[str]:
    """What the tables need from perf, and so would not find in a kernel without it."""
    needed = output([f"{variant.tools.prefix}nm", "--undefined-only", "--just-symbols",
                     *(path for path in objects if path.name == "regs_table.o")])
    return [name for name in needed.split() if re.search("perf|sier|pmc", name, re.I)]


def make_for(variant: Variant, source: Path, targets: list[str], verb: str,
             extra_warnings: bool = True, whole_series: bool = True) -> Path:
    """Return the object directory. Without the whole series, our options may not exist yet."""
    name = f"compile-{variant.name}"
    fragment = builds.objects(source, name) / "variant.config"
    options = f"{variant.options} {WITH_PERF if variant.perf else ''}".split()
    write(fragment, "".join(f"CONFIG_{option}=y\n" for option in options))
    flags = [] if variant.tools.prefix is None else [f"KCFLAGS={QUICK_FLAGS}"]
    if extra_warnings:
        flags.append("W=1")
    return builds.kbuild(source, name, [fragment] * whole_series, targets,
                         [*variant.tools.arguments(), *flags], f"{verb} for {variant.name}",
                         [fragment] * (not whole_series))


def compile_variant(variant: Variant, linux: tree.Tree) -> int:
    """Return how many files were compiled."""
    obj = make_for(variant, linux.path, ["outputmakefile"], "Configuring")
    config = read(obj / ".config").splitlines()
    if not variant.perf and "CONFIG_PERF_EVENTS=y" in config:
        raise Failure(f"{obj}/.config has PERF_EVENTS after all")

    targets = [f"{source.removesuffix('.c')}.o"
               for source in touched_sources(variant, linux, config)]
    objects = [obj / target for target in targets]
    make_for(variant, linux.path, targets, "Compiling")

    if warnings := list(new_warnings(read(cache.log(obj.name)), linux)):
        # Or the next run would have nothing to compile, and pass.
        for path in objects:
            path.unlink()
        raise Failure("\n".join(warnings))
    if not variant.perf and (symbols := perf_symbols(variant, objects)):
        raise Failure(f"without perf, the table still needs {', '.join(symbols)}")
    return len(targets)


def link_library(guest: Guest, linux: tree.Tree) -> None:
    """That of --allocs has no C library, and each compiler calls other functions of one."""
    with tempfile.TemporaryDirectory() as directory:
        output(["env", "MAKEFLAGS=", "make", "-f", "allocs/Makefile.inc", "srctree=../..",
                f"CC={guest.tools.prefix}gcc -Werror", f"SRCARCH={guest.tools.arch}",
                f"OUTPUT={directory}/"], linux.path / "tools/perf")
