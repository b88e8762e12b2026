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
TEMPORARY = ("/tmp", "/var/tmp")
RUN = Path("/run")
DEVICES = Path("/dev")
HOSTS = Path("/etc/hosts")
HOST_NAME = "pmuvm"
SHARED_MEMORY = Path("/dev/shm")
KERNEL_FILE_SYSTEMS = (
    ("proc", "/proc", ""),
    ("sysfs", "/sys", ""),
    ("devtmpfs", str(DEVICES), ""),
    ("devpts", "/dev/pts", "ptmxmode=0666"),
    ("tmpfs", str(SHARED_MEMORY), ""),
)
# pmuvm itself does not need these, so a kernel from elsewhere may lack them.
OPTIONAL_FILE_SYSTEMS = (
    ("hugetlbfs", "/dev/hugepages", "mode=1777"),
    ("mqueue", "/dev/mqueue", ""),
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


def temporary_directories(cwd: Path) -> list[Path]:
    """Those of the host's that get what the guest has written to them once it ends."""
    names = [*TEMPORARY, *filter(None, [os.environ.get("TMPDIR")])]
    # The guest does not see the host's /dev/shm, so it must not replace anything there.
    return outermost([path for name in names
                      if not (path := Path(name).resolve()).is_relative_to(DEVICES)], cwd)


def scratch_directories(cwd: Path) -> list[Path]:
    """Where the guest sees the host's files, but keeps what it writes in its own memory."""
    return outermost([*temporary_directories(cwd), RUN.resolve()], cwd)


def outermost(paths: list[Path], cwd: Path) -> list[Path]:
    """Without those that lie in another of them, or that the guest can write to anyway."""
    usable = {path for path in paths if path.is_dir() and path != ROOT and
              not belongs_to_kernel(path) and not path.is_relative_to(cwd)}
    return sorted(path for path in usable if usable.isdisjoint(path.parents))


def mount_scratch(request: Request, path: Path, number: int, keep: bool) -> None:
    upper, work = f"/scratch/upper{number}", f"/scratch/work{number}"
    lower = re.sub(r"([\\,:])", r"\\\1", f"{STAGE}{path}")
    request.add("mkdir", upper)
    request.add("mkdir", work)
    # Without redirect_dir, none of the host's directories could be renamed.
    request.add("mount", "scratch", f"{STAGE}{path}", "overlay",
                f"lowerdir={lower},upperdir={upper},workdir={work},redirect_dir=on")
    if keep:
        request.add("watch", path, f"{STAGE}{path}", upper)


def make_shared_tmpdir(request: Request) -> None:
    """/dev/shm starts empty, but programs count on $TMPDIR being there."""
    own = Path(os.environ.get("TMPDIR") or ROOT).resolve()
    for path in reversed([own, *own.parents]):
        if SHARED_MEMORY in path.parents:
            request.add("mkdir", f"{STAGE}{path}")


def name_the_guest(request: Request) -> None:
    """Many servers look up the name of their own machine, and there is no DNS to ask."""
    hosts = HOSTS.resolve()
    if is_visible(hosts):
        request.add("cover", f"{STAGE}{hosts}",
                    hosts.read_bytes().replace(b"\0", b"") + f"\n127.0.0.1 {HOST_NAME}\n".encode())


def mount_all(request: Request, exported: list[Share], cwd: Path, keep: bool) -> None:
    """With `keep`, the guest will send the files that are left in its memory."""
    root, *others = exported
    root.mount(request)
    for operation, table in (("mount", KERNEL_FILE_SYSTEMS), ("try-mount", OPTIONAL_FILE_SYSTEMS)):
        for kind, target, options in table:
            request.add(operation, kind, f"{STAGE}{target}", kind, options)
    for name, destination in DEVICE_LINKS.items():
        request.add("symlink", destination, f"{STAGE}/dev/{name}")
    make_shared_tmpdir(request)
    for path in (DEVICES, SHARED_MEMORY) if keep else ():
        request.add("watch", path, f"{STAGE}{path}", f"{STAGE}{path}")

    request.add("mount", "scratch", "/scratch", "tmpfs", "size=90%")
    layers: list[tuple[Path, Share | None]] = [(path, None) for path in scratch_directories(cwd)]
    layers += [(share.target, share) for share in others]
    # Outer directories first, or they would hide the inner ones.
    for number, (path, share) in enumerate(sorted(layers, key=lambda layer: layer[0])):
        if share:
            share.mount(request)
        else:
            mount_scratch(request, path, number, keep)
    name_the_guest(request)
    request.add("root", STAGE)
