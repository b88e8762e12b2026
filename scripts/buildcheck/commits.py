# SPDX-License-Identifier: GPL-2.0
"""`make check-commits`: apply the mails with git am, and compile each commit's files.

Linking every commit would take hours. Instead, no commit may use a symbol that only a
later one defines.
"""
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from cross.compiling import make_for
from cross.targets import VARIANTS
from overlay import builds, cache, packages, tree
from overlay.command import number
from overlay.export import export, identity
from overlay.steps import Failure, output, say, step
from overlay.text import read

HOME = cache.WORK / "commits"
SOURCE = HOME / "linux"

# What stands in for a header, which cannot be compiled alone.
KERNEL_USER = "kernel/events/core.c"
PERF_USER = "tools/perf/util/evsel.c"

# perf's maintainers build with warnings as errors, such as for a function that is not used yet.
PERF_FLAGS = "-g0 -O0 -Werror"

# Generic code comes a commit before the architecture that selects it.
GENERIC = {"GENERIC_REGS_TABLE REGS_TABLE_KUNIT_TEST": "regs_table regs_table_kunit",
           "PERF_CAPTURE": "batch deliver event fdinfo frequency ledger lost template throttle "
                           "userpage waiting writer writer_test"}
NOT_YET_SELECTED = [
    f"CFLAGS_{name}.o=" + " ".join(f"-DCONFIG_{option}=1" for option in options.split())
    for options, names in GENERIC.items() for name in names.split()]


@dataclass
class Commit:
    mail: Path
    used: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)

    def note(self, objects: list[Path]) -> None:
        listing = output(["nm", "--extern-only", "--portability", *objects])
        for name, kind in re.findall(r"^(\w+) (\w)", listing, re.M):
            # A static call's key and trampoline go by the name that the source gives it.
            (self.used if kind == "U" else self.defined).add(re.sub(r"^__SC[KT]__", "", name))


def git(*arguments: str | Path) -> str:
    name, address = identity(cache.REPO)
    return output(["git", "-c", f"user.name={name}", "-c", f"user.email={address}", "-c",
                   "commit.gpgSign=false", "-c", "core.compression=0", "-c", "gc.auto=0",
                   *arguments], SOURCE)


def start_from(linux: tree.Tree) -> None:
    """git need only know the files that the series changes, and replaces each that it writes."""
    with step("Putting the base into git", cache.log("commits")) as job:
        shutil.rmtree(HOME, ignore_errors=True)
        HOME.mkdir()
        job.run(["cp", "--archive", "--link", linux.base, SOURCE])
        git("init")
        git("add", "--force", *{name for patch in linux.patches() for name in patch.files})
        git("commit", "--quiet", "--no-verify", "--message=base")


def objects_for(names: list[str]) -> list[str]:
    return sorted({f"{name.removesuffix('.c')}.o" for name in names if name.endswith(".c")})


def unlinked(obj: Path) -> set[str]:
    """The generic objects that no kernel of this commit holds, so that they may lack symbols."""
    config = read(obj / ".config")
    return {f"{name}.o" for options, names in GENERIC.items() for name in names.split()
            if f"CONFIG_{options.split()[0]}=y" not in config}


def compile_kernel(commit: Commit, names: list[str]) -> None:
    def arch_of(name: str) -> str:
        return "/".join(name.split("/")[:2]) + "/" if name.startswith("arch/") else "arch/x86/"

    for directory in sorted(set(map(arch_of, names))):
        targets = objects_for([name for name in names if arch_of(name) == directory])
        variant = next((each for each in VARIANTS if each.tools.directory == directory), None)
        if directory == "arch/x86/":
            targets = targets or objects_for([KERNEL_USER])
            obj = builds.kbuild(SOURCE, "x86_64", [builds.X86_CONFIG], targets,
                                ["ARCH=x86_64", *NOT_YET_SELECTED],
                                f"  {len(targets)} files of the kernel", [builds.OUR_CONFIG])
            if linked := [target for target in targets if Path(target).name not in unlinked(obj)]:
                commit.note([obj / target for target in linked])
        elif variant:
            make_for(variant, SOURCE, targets, f"  {len(targets)} files", whole_series=False)
        else:
            say(f"    There is no compiler for {directory}")


def compile_perf(commit: Commit, names: list[str]) -> None:
    # Another architecture's part of perf needs its C library; `make cross` builds those.
    native = [name for name in names if not re.match(r"tools/perf/arch/(?!x86/)", name)]
    targets = builds.perf_objects_of(SOURCE, native) or builds.perf_objects_of(SOURCE, [PERF_USER])
    obj = builds.compile_perf(SOURCE, targets, f"  {len(targets)} files of perf", PERF_FLAGS)
    commit.note([obj / target for target in targets])
    if any(name.startswith("tools/perf/allocs/") for name in names):
        builds.perf_make(SOURCE, ["{obj}/libperf-allocs.so"], "  libperf-allocs.so", PERF_FLAGS)


def compile_commit(commit: Commit, depth: int) -> None:
    changed = git("diff", "--name-only", "--diff-filter=d", f"HEAD~{depth}").split()
    code = [name for name in changed if name.endswith((".c", ".h"))]
    if names := list(filter(builds.in_kernel, code)):
        compile_kernel(commit, names)
    if names := list(filter(builds.in_perf, code)):
        compile_perf(commit, names)
    if any(name.startswith(builds.SELFTESTS) for name in code):
        builds.selftests_of(SOURCE, "headers", HOME / "selftests")
    for name in code:
        if name.endswith(".c") and name.startswith("samples/"):
            output(["gcc", "-D_GNU_SOURCE=", "-fsyntax-only", SOURCE / name])


def check_order(commits: list[Commit], linux: tree.Tree) -> None:
    old = {word for name in linux.touched() if (linux.base / name).exists()
           for word in re.findall(r"\w+", read(linux.base / name))}
    later = {name for commit in commits for name in commit.defined} - old
    faults = []
    for commit in commits:
        later -= commit.defined
        if early := sorted(commit.used & later):
            faults.append(f"{commit.mail.name} uses what only a later commit defines: "
                          f"{', '.join(early)}")
    if faults:
        raise Failure("\n".join(faults))


def check() -> None:
    packages.install("base", "kernel", "perf", "cross")
    linux = builds.assembled_linux()
    mails = export(linux, cache.WORK / "series")
    first = number("FROM", 1, 1, len(mails))

    start_from(linux)
    commits, waiting = [], 0
    for index, (mail, patch) in enumerate(mails.items(), 1):
        git("am", mail)
        waiting += 1
        # No Makefile names its files yet; they are compiled with the commit that hooks them in.
        if patch.field("Part-of"):
            continue
        commits.append(Commit(mail))
        if index >= first:
            say(f"{index}: {mail.name}")
            compile_commit(commits[-1], waiting)
        waiting = 0
    check_order(commits, linux)
    shutil.rmtree(HOME)
    say(f"Commits {first} to {len(mails)} compile.")
