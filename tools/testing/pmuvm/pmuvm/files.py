# SPDX-License-Identifier: GPL-2.0
"""Which of the host's files the guest sees, and how."""
import os
import re
from dataclasses import dataclass
from pathlib import Path

from .machine import Failure, escape
from .request import Request

ROOT = Path("/")
TRUTH = Path("/run/pmuvm/truth")
SCRATCH = ("/tmp", "/var/tmp", "/run")
SHARED_MEMORY = Path("/dev/shm")
KERNEL_FILE_SYSTEMS = (
    ("proc", "/proc", ""),
    ("sysfs", "/sys", ""),
    ("devtmpfs", "/dev", ""),
    ("devpts", "/dev/pts", "ptmxmode=0666"),
    ("tmpfs", str(SHARED_MEMORY), ""),
)
# Only the tests need these, so a kernel from elsewhere may lack them.
OPTIONAL_FILE_SYSTEMS = (
    ("tracefs", "/sys/kernel/tracing", ""),
    # In version 2, no group gets perf's controller until another one is enabled, and there is none.
    ("cgroup", "/sys/fs/cgroup", "perf_event"),
)
DEVICE_LINKS = {"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}

# The guest builds its tree here, and then makes it the root.
STAGE = "/host"


@dataclass(frozen=True)
class Share:
    """A directory of the host's, served over 9p."""

    tag: str
    source: Path
    target: Path
    writable: bool
    cache: str

    def qemu_arguments(self, virtio: str, owner: int | None) -> list[str]:
        options = f"local,id={self.tag},path={escape(self.source)}"
        options += ",security_model=none,multidevs=remap"
        if not self.writable:
            options += ",readonly=on"
        if owner is not None:
            options += f",owner={owner}"
        return ["-fsdev", options,
                "-device", f"virtio-9p-{virtio},fsdev={self.tag},mount_tag={self.tag}"]

    def mount(self, request: Request) -> None:
        request.add("mount" if self.writable else "mount-ro", self.tag, f"{STAGE}{self.target}",
                    "9p", f"trans=virtio,version=9p2000.L,msize=512000,cache={self.cache}")


def current_directory() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        raise Failure("the current directory no longer exists") from None


def belongs_to_kernel(path: Path) -> bool:
    return not path.is_relative_to(SHARED_MEMORY) and any(
        path.is_relative_to(target) for _, target, _ in KERNEL_FILE_SYSTEMS)


def is_visible(path: Path) -> bool:
    """Is this a plain file that the guest can read under the same name?"""
    return (path.is_absolute() and os.access(path, os.R_OK) and path.is_file() and
            not any(path.is_relative_to(target) for _, target, _ in KERNEL_FILE_SYSTEMS))


def build_id_cache() -> Path | None:
    """perf record leaves the guest's kernel symbols and vDSO here, for the host's perf report."""
    home = os.environ.get("HOME")
    if not home:
        return None
    cache = Path(home, ".debug").resolve()
    try:
        cache.mkdir(exist_ok=True)
    except OSError:
        return None
    return cache


def shares(cwd: Path, truth: Path | None) -> list[Share]:
    """The root comes first."""
    # "loose" never asks the host twice, "mmap" asks at each open, "none" at each read.
    result = [] if cwd == ROOT else [Share("root", ROOT, ROOT, False, "loose")]
    if not belongs_to_kernel(cwd):
        result.append(Share("cwd", cwd, cwd, True, "mmap"))
    if (cache := build_id_cache()) and not cache.is_relative_to(cwd):
        result.append(Share("buildid", cache, cache, True, "mmap"))
    if truth:
        result.append(Share("truth", truth.parent, TRUTH, False, "none"))
    return result


def scratch_directories(cwd: Path) -> list[Path]:
    """Where the guest sees the host's files, but keeps what it writes in its own memory."""
    result = {Path(name).resolve() for name in SCRATCH}
    if name := os.environ.get("TMPDIR"):
        own = Path(name).resolve()
        if not belongs_to_kernel(own) and not any(map(own.is_relative_to, result)):
            result.add(own)
    return sorted(path for path in result
                  if path.is_dir() and path != ROOT and not path.is_relative_to(cwd))


def mount_scratch(request: Request, path: Path, number: int) -> None:
    upper, work = f"/scratch/upper{number}", f"/scratch/work{number}"
    lower = re.sub(r"([\\,:])", r"\\\1", f"{STAGE}{path}")
    request.add("mkdir", upper)
    request.add("mkdir", work)
    request.add("mount", "scratch", f"{STAGE}{path}", "overlay",
                f"lowerdir={lower},upperdir={upper},workdir={work}")


def mount_all(request: Request, exported: list[Share], cwd: Path) -> None:
    root, *others = exported
    root.mount(request)
    for operation, table in (("mount", KERNEL_FILE_SYSTEMS), ("try-mount", OPTIONAL_FILE_SYSTEMS)):
        for kind, target, options in table:
            request.add(operation, kind, f"{STAGE}{target}", kind, options)
    for name, destination in DEVICE_LINKS.items():
        request.add("symlink", destination, f"{STAGE}/dev/{name}")

    request.add("mount", "scratch", "/scratch", "tmpfs", "size=90%")
    layers: list[tuple[Path, Share | None]] = [(path, None) for path in scratch_directories(cwd)]
    layers += [(share.target, share) for share in others]
    # Outer directories first, or they would hide the inner ones.
    for number, (path, share) in enumerate(sorted(layers, key=lambda layer: layer[0])):
        if share:
            share.mount(request)
        else:
            mount_scratch(request, path, number)
    request.add("root", STAGE)
