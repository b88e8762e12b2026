# SPDX-License-Identifier: GPL-2.0
"""Where things are kept outside the checkout.

    sources/NAME-ID/    an untouched base, and the objects of its stock build
    products/NAME-KEY/  finished builds; KEY is a hash of what they were built from
    work/CHECKOUT/      one checkout's assembled trees and objects; `build` leads here
    ccache/
"""
import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from .steps import Failure, say

REPO = Path(__file__).resolve().parents[2]
ROOT = Path(os.environ.get("PERF_PRECISE_CACHE") or
            Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache",
                 "perf-precise")).resolve()
PRODUCTS_KEPT = 8


def digest(*parts: str | bytes) -> str:
    state = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        state.update(b"%d:%s" % (len(data), data))
    return state.hexdigest()[:12]


WORK = ROOT / "work" / f"{REPO.name}-{digest(str(REPO))}".replace(" ", "_")


def log(name: str) -> Path:
    return WORK / "logs" / f"{name}.log"


def link(path: Path, target: Path) -> None:
    if path.is_symlink() and path.readlink() == target:
        return
    if path.exists() and not path.is_symlink():
        raise Failure(f"{path} is in the way of a link to {target}. Move it elsewhere.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)


def prepare() -> None:
    if any(c.isspace() or c == ":" for c in str(ROOT)):
        raise Failure(f"the kernel cannot be built in '{ROOT}', which has a space or a colon. "
                      "Set PERF_PRECISE_CACHE to another directory.")
    WORK.mkdir(parents=True, exist_ok=True)
    link(REPO / "build", WORK)
    link(WORK / "checkout", REPO)


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Keep a second make, from any checkout, out of the same piece of work."""
    path = ROOT / "locks" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"  Waiting for another make ({name}) ...")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def create(final: Path, fill: Callable[[Path], None]) -> Path:
    """Make a directory appear whole or not at all, so that a build can be interrupted."""
    with locked(final.name):
        if not final.exists():
            partial = final.with_name(f".{final.name}")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            fill(partial)
            partial.rename(final)
    return final


def product_home(name: str, key: str) -> Path:
    return ROOT / "products" / f"{name}-{key}"


def product(name: str, key: str, build: Callable[[], Mapping[str, Path]], into: Path) -> None:
    """Put a build's files in `into`, calling `build` unless the cache has them."""
    def fill(directory: Path) -> None:
        for relative, built in build().items():
            (directory / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(built, directory / relative)

    home = create(product_home(name, key), fill)
    home.touch()
    for path in (p for p in home.rglob("*") if p.is_file()):
        target = into / path.relative_to(home)
        if not (target.exists() and target.samefile(path)):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            target.hardlink_to(path)

    kin = sorted(home.parent.glob(f"{name}-{'?' * len(key)}"), key=os.path.getmtime)
    for old in kin[:-PRODUCTS_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
