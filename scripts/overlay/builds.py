# SPDX-License-Identifier: GPL-2.0
"""Build the kernel, perf, the selftests and QEMU.

Objects go to obj/ beside the tree, for ours and for the stock one alike, so that ccache
sees the same relative paths in both and compiles what they share only once.
"""
import functools
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path

from . import cache, packages, sources, tree
from .steps import Failure, Step, output, say, step
from .text import read, write

JOBS = f"-j{os.environ.get('JOBS') or len(os.sched_getaffinity(0))}"
X86_CONFIG = cache.REPO / "configs" / "x86_64.config"
OUR_CONFIG = cache.REPO / "configs" / "ours.config"
SELFTESTS = "tools/testing/selftests/perf_events/precise"
PERF_MANUAL = "tools/perf/Documentation/"
PERF_HELPERS = "libexec/perf-core"

# What is installed must not decide what perf can do, or how long it takes to build.
PERF_OPTIONS = ["WERROR=0", "PYTHON=/usr/bin/python3", "BUILD_BPF_SKEL=0", *(f"NO_{x}=1" for x in (
    "LIBBPF", "LIBLLVM", "JVMTI", "BABELTRACE2", "CAPSTONE", "LIBPFM4", "LIBDEBUGINFOD",
    "SHELLCHECK", "RUST"))]

# perf.data aligns nothing to more than 4 bytes, and perf calls through pointers of loose types.
SANITIZERS = ("-O1 -g1 -fsanitize=address,undefined,fuzzer-no-link "
              "-fno-sanitize=alignment,function -fno-sanitize-recover=all")
SANITIZED_OPTIONS = [
    "CC=ccache clang-19", "DEBUG=1",
    # The base lacks a declaration in one file, and gives libc null with a length of 0 in others.
    "CFLAGS_jitdump.o=-Wno-error=implicit-function-declaration",
    *(f"CFLAGS_{name}.o=-fno-sanitize=nonnull-attribute" for name in ("maps",))]


def environment() -> dict[str, str]:
    return {
        "CCACHE_DIR": os.environ.get("CCACHE_DIR", str(cache.ROOT / "ccache")),
        "CCACHE_BASEDIR": str(cache.ROOT), "CCACHE_NOHASHDIR": "1",
        # Or ccache would preprocess every file that it has not seen, and then compile it as well.
        "CCACHE_DEPEND": "1",
        "KBUILD_BUILD_USER": "perf-precise", "KBUILD_BUILD_HOST": "pmuvm",
        # Our own make's variables (PATCH=, FILES=, ...) mean other things to these builds.
        "MAKEFLAGS": "", "MAKELEVEL": "0", "MFLAGS": "",
    }


def compiler(cross: str = "") -> str:
    return f"ccache {cross}gcc" if shutil.which("ccache") else f"{cross}gcc"


def objects(source: Path, name: str) -> Path:
    directory = source.parent / "obj" / source.name / name
    directory.mkdir(parents=True, exist_ok=True)
    return directory


@contextmanager
def building(source: Path, name: str, title: str,
             log: Path | None = None) -> Iterator[tuple[Step, Path]]:
    """A step that has the object directory of this name to itself."""
    obj = objects(source, name)
    home = source.parent
    log = log or cache.log(name if home == cache.WORK else
                           f"{home.name if home.parent == cache.WORK else 'stock'}-{name}")
    with cache.locked(f"obj-{cache.digest(str(obj))}"), step(title, log) as job:
        yield job, obj


def kernel_make(source: Path, obj: Path) -> list[str | Path]:
    return ["make", "-C", source, f"O={obj}", JOBS, f"CC={compiler()}"]


def check_options(config: Path, wanted: str) -> None:
    """Kconfig silently drops an option that has been renamed, or whose dependencies are not met."""
    have = read(config).splitlines()
    if lost := [line for line in wanted.splitlines()
                if line.startswith("CONFIG_") and line not in have]:
        raise Failure(f"this kernel refused {', '.join(lost)}. See its Kconfig files for a new "
                      f"name or what it depends on; the result is in {config}.")


def kbuild(source: Path, name: str, fragments: Sequence[Path], targets: Sequence[str],
           arguments: Sequence[str] = (), title: str = "Building the kernel",
           if_offered: Sequence[Path] = ()) -> Path:
    """Make `targets` with only the fragments' options on; return the object directory.

    Those in `if_offered` are turned on too, unless this kernel lacks them.
    """
    needed = "".join(map(read, fragments))
    wanted = needed + "".join(map(read, if_offered))
    with building(source, name, title) as (job, obj):
        make = [*kernel_make(source, obj), *arguments]
        kconfigs = output(["find", source, "-name", "Kconfig*", "-newer", obj / ".config"]
                          if (obj / ".config").exists() else ["echo", "no .config yet"])
        request = obj / "fragments.config"
        if kconfigs or not request.exists() or read(request) != wanted:
            (obj / ".config").unlink(missing_ok=True)
            write(request, wanted)
            job.run([*make, f"KCONFIG_ALLCONFIG={request}", "allnoconfig"], env=environment())
        check_options(obj / ".config", needed)
        job.run([*make, *targets], env=environment())
    return obj


def in_kernel(name: str) -> bool:
    return not name.startswith(("tools/", "samples/", "Documentation/", "MAINTAINERS"))


def in_perf(name: str) -> bool:
    return name.startswith("tools/") and not name.startswith(
        ("tools/testing/", PERF_MANUAL, "tools/perf/tests/shell/"))


@functools.cache
def assembled_linux() -> tree.Tree:
    linux = tree.linux()
    linux.assemble()
    return linux


def x86_kernel(name: str, source: Path, key: str, fragments: list[Path], into: Path,
               directory: str = "x86_64") -> None:
    def build() -> dict[str, Path]:
        obj = kbuild(source, directory, fragments, ["bzImage"], ["ARCH=x86_64"],
                     f"Building the {name.replace('-', ' ')}")
        return {"bzImage": obj / "arch/x86/boot/bzImage", "vmlinux": obj / "vmlinux",
                "System.map": obj / "System.map", "config": obj / ".config"}

    packages.install("base", "kernel")
    cache.product(name, cache.digest(key, *map(read, fragments)), build, into)


def kernel() -> None:
    if image := os.environ.get("KERNEL_IMAGE"):
        if not Path(image).is_file():
            raise Failure(f"KERNEL_IMAGE={image} is not a file.")
        (cache.WORK / "bzImage").unlink(missing_ok=True)
        shutil.copy(image, cache.WORK / "bzImage")
        return
    linux = assembled_linux()
    x86_kernel("kernel", linux.path, linux.key(in_kernel), [X86_CONFIG, OUR_CONFIG], cache.WORK)


def perf_make(source: Path, targets: Sequence[str], title: str, flags: str,
              directory: str = "perf") -> Path:
    with building(source, directory, title) as (job, obj):
        job.run(["make", "-C", source / "tools/perf", "-f", "Makefile.perf", f"O={obj}", JOBS,
                 f"CC={compiler()}", *PERF_OPTIONS, f"EXTRA_CFLAGS={flags}",
                 f"tipdir={sources.linux()}/tools/perf/Documentation",
                 *(["DEBUG=1"] if "-O0" in flags else []),
                 *(target.format(obj=obj) for target in targets)],
                env=environment() | {"PYTHONDONTWRITEBYTECODE": "1"})
    return obj


def compile_perf(source: Path, names: Sequence[str], title: str, flags: str) -> Path:
    """Make only these objects. perf's rule for one forgets that it may need libsymbol's headers."""
    if not (objects(source, "perf") / "libsymbol/include").exists():
        perf_make(source, ["{obj}/libsymbol/libsymbol.a"], "Preparing perf's build", flags)
    return perf_make(source, [f"{{obj}}/{name}" for name in names], title, flags)


def perf_objects_of(source: Path, names: list[str]) -> list[str]:
    """The objects, from tools/perf, of those sources that perf's build compiles one by one."""
    return [f"{name.removeprefix('tools/perf/')[:-2]}.o" for name in names
            if name.startswith("tools/perf/") and name.endswith(".c")
            and (listing := (source / name).with_name("Build")).exists()
            and re.search(rf"\b{Path(name).stem}\.o\b", read(listing))]


def perf_flags() -> str:
    return f"-g0 {os.environ.get('PERF_OPT', '')}".strip()


def perf_tool(name: str, source: Path, key: str, flags: str, into: Path) -> None:
    """Put perf in `into`/bin, and its scripts and other helpers in `into`/libexec."""
    key = cache.digest(key, flags, PERF_HELPERS, *PERF_OPTIONS, *packages.wanted("perf"))
    # Ours looks for the helpers beside its own directory. The unpatched perf looks only under
    # its prefix, which must not be in this checkout's build, since checkouts share the binary.
    prefix = cache.product_home(name, key)

    def build() -> dict[str, Path]:
        root = objects(source, "perf-installed")
        shutil.rmtree(root)
        obj = perf_make(source, ["install-tools", f"prefix={prefix}", f"DESTDIR={root}"],
                        f"Building {name.replace('-', ' ')}", flags)
        home = root / prefix.relative_to("/")
        return {f"bin/{path.name}": path for path in [obj / "perf", *obj.glob("*.so")]} | {
            str(path.relative_to(home)): path
            for path in (home / PERF_HELPERS).rglob("*") if path.is_file()}

    packages.install("base", "perf")
    cache.product(name, key, build, into)
    # perf looks beside itself, under this name, for its shell tests.
    cache.link(into / "bin/source", source / "tools/perf")


def man_pages() -> None:
    """Apart from perf itself, so that changing one does not build the other."""
    linux = assembled_linux()

    def build() -> dict[str, Path]:
        with building(linux.path, "man", "Building perf's man pages") as (job, obj):
            # Without a date, the Makefile asks git for one, and the base is in no repository.
            date = int((linux.base / "Makefile").stat().st_mtime)
            job.run(["make", "-C", linux.path / PERF_MANUAL, JOBS, f"OUTPUT={obj}/",
                     f"KBUILD_BUILD_TIMESTAMP=@{date}", "USE_ASCIIDOCTOR=1", "man"],
                    env=environment())
        return {page.name: page for page in obj.glob("*.1")}

    packages.install("man")
    if not shutil.which("asciidoctor"):
        say("  Without asciidoctor, 'perf help' will not have this perf's man pages")
        return
    cache.product("man", linux.key(lambda name: name.startswith(PERF_MANUAL)), build,
                  cache.WORK / "share/man/man1")


def perf() -> None:
    linux = assembled_linux()
    perf_tool("perf", linux.path, linux.key(in_perf), perf_flags(), cache.WORK)
    man_pages()


def sanitized_perf() -> None:
    """perf with ASan and UBSan, and the fuzzer that is linked from the same objects."""
    linux, into = assembled_linux(), cache.WORK / "sanitized" / "bin"

    def build() -> dict[str, Path]:
        obj = perf_make(linux.path, [*SANITIZED_OPTIONS, "{obj}/perf", "{obj}/perf-fuzz",
                                     "{obj}/libperf-allocs.so"],
                        "Building perf with sanitizers", SANITIZERS, "perf-sanitized")
        return {name: obj / name for name in ("perf", "perf-fuzz", "libperf-allocs.so")}

    packages.install("base", "perf", "fuzz")
    key = cache.digest(linux.key(in_perf), SANITIZERS, *SANITIZED_OPTIONS)
    cache.product("sanitized-perf", key, build, into)
    cache.link(into / "source", linux.path / "tools/perf")
    for name in ("libexec", "share"):
        cache.link(into.parent / name, cache.WORK / name)


def perf_object(name: str) -> None:
    packages.install("base", "perf")
    compile_perf(assembled_linux().path, [name], f"Compiling {name}", perf_flags())
    sys.stderr.write(read(cache.log("perf")).partition("  CC ")[2])


def stock() -> None:
    base, into = tree.linux().base, cache.WORK / "stock"
    x86_kernel("stock-kernel", base, sources.identity_of(base), [X86_CONFIG], into)
    perf_tool("stock-perf", base, sources.identity_of(base), "-g0", into)


def selftests_of(source: Path, key: str, into: Path) -> None:
    """The kernel's headers are exported again when `key` changes."""
    packages.install("base", "kernel")
    into.mkdir(exist_ok=True)

    with building(source, "headers", "Building the selftests",
                  cache.log("selftests")) as (job, obj):
        if not (obj / key).exists():
            job.run(["make", "-C", source, f"O={obj}", JOBS, "ARCH=x86_64", "headers"],
                    env=environment())
            (obj / key).touch()
        job.run(["make", "-C", source / SELFTESTS, JOBS, f"OUTPUT={into}",
                 f"KHDR_INCLUDES=-isystem {obj}/usr/include"], env=environment())


def selftests() -> None:
    linux = assembled_linux()
    selftests_of(linux.path, linux.key(lambda name: "uapi/" in name and in_kernel(name)),
                 cache.WORK / "selftests")


def qemu() -> None:
    packages.install("base", "qemu")
    source = tree.qemu()
    source.assemble()
    options = shlex.split(read(source.overlay / "configure.args"), comments=True)

    def build() -> dict[str, Path]:
        obj = objects(source.path, "x86_64")
        env = environment() | {"PYTHONPATH": str(sources.meson()), "PYTHONDONTWRITEBYTECODE": "1"}
        configured = obj / f"configured-{cache.digest(*options)}"
        with step("Building QEMU with the PMU model", cache.log("qemu")) as job:
            if not configured.exists():
                shutil.rmtree(obj)
                obj.mkdir()
                job.run([source.path / "configure", f"--cc={compiler()}",
                         f"--python={sys.executable}", *options], obj, env)
                configured.touch()
            job.run(["ninja", JOBS, "qemu-system-x86_64"], obj, env)
        return {"qemu-system-x86_64": obj / "qemu-system-x86_64"}

    cache.product("qemu", cache.digest(source.key(lambda _: True), *options), build,
                  cache.WORK / "qemu")


def everything() -> None:
    """Side by side, so that one build's configuring and linking leaves no core idle."""
    packages.install("base", "kernel", "perf", "man", "qemu")
    assembled_linux()
    with ThreadPoolExecutor() as pool:
        try:
            for done in as_completed([pool.submit(build) for build in (kernel, perf, qemu)]):
                done.result()
        except BaseException:
            Step.abandoned.set()
            raise
