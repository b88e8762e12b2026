# SPDX-License-Identifier: GPL-2.0
"""`make lint`: style and compiler warnings, in this repository's files and never the base's."""
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from overlay import builds, cache, packages, series, sources, tree
from overlay.command import run_target
from overlay.steps import Command, Failure, require
from overlay.text import read

MODEL = "tools/testing/pmuvm/qemu/"
STANDALONE = ("samples/", "tools/testing/pmuvm/guest/")

# Advice that assumes the kernel's headers, or that the C library's names would draw.
NOT_FOR_USER_SPACE = ["BIT_MACRO", "CAMELCASE", "PREFER_DEFINED_ATTRIBUTE_MACRO",
                      "INCLUDE_LINUX", "MACRO_ARG_REUSE", "SSCANF_TO_KSTRTO", "STRCPY", "STRLCPY",
                      "STRNCPY", "VOLATILE"]


def run(command: Command, cwd: Path = cache.REPO, stdin: str = "",
        env: Mapping[str, str] | None = None) -> str:
    """Return nothing if the tool is content, and otherwise what it said."""
    require(str(command[0]))
    done = subprocess.run(command, cwd=cwd, input=stdin, env={**os.environ, **(env or {})},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace", check=False)
    return (done.stdout or f"{command[0]} failed\n") if done.returncode else ""


def each(check: Callable[[str], str], names: Iterable[str]) -> str:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return "".join(pool.map(check, names))


def remembered(command: Command, name: str, cwd: Path, stdin: str = "") -> str:
    """Like run(), for a slow tool that looks at one file: a clean file is not checked again."""
    stamp = cache.ROOT / "lint" / cache.digest(*map(str, command), read(cache.REPO / name))
    if stamp.exists():
        return ""
    if not (said := run(command, cwd, stdin)):
        stamp.parent.mkdir(exist_ok=True)
        stamp.touch()
    return said


def warnings_in(log: Path, names: list[str]) -> str:
    """A compiler names a file by a path that ends like ours."""
    found = re.finditer(r"^(?:\./)?(\S+?):\d+(?::\d+)?: (?:warning|error).*\n", read(log), re.M)
    return "".join(dict.fromkeys(
        line[0] for line in found
        if any(line[1].endswith(name) or name.endswith(f"/{line[1]}") for name in names)))


def checkpatch(names: list[str]) -> str:
    # It leaves a cache in its directory, and its rules go by the path from there.
    mirror = cache.WORK / "obj" / "checkpatch"
    for top in {Path(name).parts[0] for name in names}:
        cache.link(mirror / top, cache.REPO / top)

    def check(name: str) -> str:
        # A header that the model shares is a link, and has the style of its home.
        in_model = (cache.REPO / name).resolve().is_relative_to(cache.REPO / MODEL)
        base = sources.qemu() if in_model else sources.linux()
        command: list[str | Path] = [base / "scripts/checkpatch.pl", "--no-signoff", "--terse",
                                     "--no-summary", "--color=never", f"--root={base}"]
        patch = series.Patch.load(cache.REPO / name) if name.endswith(".patch") else None
        if not in_model:
            ignored = ["FILE_PATH_CHANGES", "NOT_UNIFIED_DIFF"]
            if not any(map(builds.in_kernel, patch.files if patch else [name])):
                ignored += NOT_FOR_USER_SPACE
            if name.startswith(STANDALONE):
                ignored += ["ARRAY_SIZE", "AVOID_EXTERNS"]
            # Their macros stand for definitions or lists, and the linker or assembler has symbols.
            if name.startswith(("tools/perf/allocs/", "tools/testing/pmuvm/tests/harmless/")):
                ignored += ["AVOID_EXTERNS", "COMPLEX_MACRO", "MULTISTATEMENT_MACRO_USE_DO_WHILE"]
            # A row needs both the offset and the size of a member, which has no side effects.
            if name == "include/linux/regs_table.h":
                ignored += ["MACRO_ARG_REUSE"]
            # perf test takes a script's description from the line where that tag belongs.
            if Path(name).parent == Path("tools/perf/tests/shell"):
                ignored += ["SPDX_LICENSE_TAG"]
            command += ["--strict", "--show-types", f"--ignore={','.join(ignored)}"]
        if not patch:
            return remembered([*command, "--file", name], name, mirror)
        # As `make series` will write it, less the files that are checked on their own.
        text = f"Subject: {patch.message}---\n{patch.diff}"
        return re.sub(r"^(-|Your patch)?:", f"{name}:",
                      remembered([*command, "-"], name, mirror, text), flags=re.M)

    return each(check, names)


def kernel(names: list[str]) -> str:
    linux = builds.assembled_linux().path
    said = run([sys.executable, "-B", linux / "tools/docs/kernel-doc", "-none", "-Werror", *names])
    # `make cross` compiles the other architectures' files.
    targets = [f"{name[:-2]}.o" for name in names if name.endswith(".c") and
               (name.startswith("arch/x86/") or not name.startswith("arch/"))]
    if not targets:
        return said

    packages.install("base", "kernel")
    for target in targets:
        (builds.objects(linux, "lint") / target).unlink(missing_ok=True)
    builds.kbuild(linux, "lint", [builds.X86_CONFIG, builds.OUR_CONFIG], targets,
                  ["ARCH=x86_64", "W=1", "C=1", f"CHECK={sources.sparse()}"],
                  "Compiling with W=1 and sparse")
    if "  CHECK " not in read(cache.log("lint")):
        said += f"sparse did not run; see {cache.log('lint')}\n"
    return said + warnings_in(cache.log("lint"), our_files())


def perf(names: list[str]) -> str:
    linux = builds.assembled_linux().path
    targets = builds.perf_objects_of(linux, names)
    if not targets:
        return ""

    packages.install("base", "perf")
    for target in targets:
        (builds.objects(linux, "perf") / target).unlink(missing_ok=True)
    builds.compile_perf(linux, targets, "Compiling our part of perf", builds.perf_flags())
    return warnings_in(cache.log("perf"), our_files())


def programs(names: list[str]) -> str:
    return each(lambda name: run(["gcc", "-O2", "-D_GNU_SOURCE=", "-Wall", "-Wextra", "-Werror",
                                  "-Wno-unused-parameter", "-S", "-o", os.devnull, name]), names)


def selftests(_: list[str]) -> str:
    for built in (cache.WORK / "selftests").glob("lib_*.o"):
        built.unlink()
    builds.selftests()
    return warnings_in(cache.log("selftests"), our_files())


def shellcheck(names: list[str]) -> str:
    # Tests source the base's helpers, which only the assembled tree has beside them.
    linux = builds.assembled_linux().path
    paths = [name if name.startswith("tools/") else str(cache.REPO / name) for name in names]
    return run(["shellcheck", "--format=gcc", "--external-sources", "--source-path=SCRIPTDIR",
                *paths], linux)


def flake8(names: list[str]) -> str:
    return run([sys.executable, "-m", "flake8", *names])


def mypy(names: list[str]) -> str:
    return run([sys.executable, "-m", "mypy", "--strict", "--no-error-summary",
                f"--cache-dir={cache.WORK}/obj/mypy", *names],
               env={"MYPYPATH": "scripts:tools/testing/pmuvm", "PYTHONPATH": ""})


def eslint(names: list[str]) -> str:
    # Only Debian's own build of Node looks for Debian's modules by itself.
    return run(["eslint", "--format=unix", *names], env={"NODE_PATH": "/usr/share/nodejs"})


def sphinx(_: list[str]) -> str:
    return run([sys.executable, "-B", "-m", "manual"], env={"PYTHONPATH": "scripts"})


def is_c(name: str) -> bool:
    return name.endswith((".c", ".h"))


def is_shell(name: str) -> bool:
    return name.endswith(".sh") or bool(re.match(r"#!\S*(/| )(ba)?sh\b", read(cache.REPO / name)))


def for_checkpatch(name: str) -> bool:
    if is_c(name) or name.endswith((".patch", ".c.inc")):
        return True
    return not name.startswith(MODEL) and (name.endswith((".S", ".rst", ".sh")) or
                                           Path(name).name == "Kconfig")


@dataclass(frozen=True)
class Check:
    run: Callable[[list[str]], str]
    wants: Callable[[str], bool]


CHECKS = [
    Check(flake8, lambda name: name.endswith(".py")),
    Check(mypy, lambda name: name.endswith(".py") and "tests" not in Path(name).parts),
    Check(shellcheck, is_shell),
    Check(eslint, lambda name: name.endswith(".js")),
    Check(sphinx, lambda name: name.startswith("Documentation/")),
    Check(checkpatch, for_checkpatch),
    Check(programs, lambda name: name.endswith(".c") and name.startswith(STANDALONE)),
    Check(selftests, lambda name: is_c(name) and name.startswith(builds.SELFTESTS)),
    Check(kernel, lambda name: is_c(name) and builds.in_kernel(name)),
    Check(perf, lambda name: name.endswith(".c") and name.startswith("tools/perf/")),
]


def our_files() -> list[str]:
    found = []
    for directory, subdirectories, files in os.walk(cache.REPO):
        subdirectories[:] = [name for name in subdirectories if name != ".git"]
        found += [os.path.relpath(Path(directory, name), cache.REPO) for name in files]
    return sorted(name for name in found if not tree.LITTER.search(name))


def chosen_files() -> list[str]:
    everything, chosen = our_files(), set()
    for word in os.environ.get("FILES", "").split():
        found = {name for name in everything if Path(name).is_relative_to(word)}
        if not found:
            raise Failure(f"FILES names {word}, which is not in this repository.")
        chosen |= found
    return sorted(chosen) or everything


def chosen_checks() -> list[Check]:
    known = {check.run.__name__: check for check in CHECKS}
    try:
        return [known[name] for name in os.environ.get("CHECKS", "").split() or known]
    except KeyError as error:
        raise Failure(f"there is no check {error}. Choose from {', '.join(known)}.") from None


def lint() -> bool:
    files, checks, failed = chosen_files(), chosen_checks(), []
    packages.install("base", "lint")
    for check in checks:
        if names := list(filter(check.wants, files)):
            said = check.run(names)
            print(f"{said}{'FAIL' if said else 'ok':4} {check.run.__name__}: {len(names)} files",
                  flush=True)
            failed += [check.run.__name__] * bool(said)
    print(f"lint failed: {', '.join(failed)}" if failed else "lint passed")
    return not failed


if __name__ == "__main__":
    run_target(lint)
