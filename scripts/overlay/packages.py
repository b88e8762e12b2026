# SPDX-License-Identifier: GPL-2.0
"""Install the Debian packages that a group in scripts/packages lists."""
import os
import shutil

from . import cache
from .steps import Failure, output, say, step


def wanted(group: str) -> list[str]:
    path = cache.REPO / "scripts" / "packages" / group
    if not path.is_file():
        raise Failure(f"there is no package list {path}")
    return [word for line in path.read_text().splitlines() for word in line.split("#")[0].split()]


def missing(names: list[str]) -> list[str]:
    listing = output(["dpkg-query", "-W", "-f=${db:Status-Status} ${Package}\n", *names],
                     good=(0, 1))
    return sorted({name for name in names if f"installed {name}" not in listing.splitlines()})


def as_root(purpose: str, without_sudo: str, remark: str = "") -> list[str]:
    """What to put before a command that only root can run."""
    if not os.geteuid():
        return []
    if not shutil.which("sudo"):
        raise Failure(f"only root can {purpose}, and there is no sudo. {without_sudo}")
    say(f"  Using sudo to {purpose}{remark}")
    return ["sudo"]


def install(*groups: str) -> None:
    # Elsewhere the user brings the tools; a missing one is named when it is first run.
    if os.environ.get("NO_INSTALL") or not shutil.which("dpkg-query"):
        return
    names = [name for group in groups for name in wanted(group)]
    if not missing(names):
        return
    with cache.locked("apt"):
        names = missing(names)
        if not names:
            return
        apt = [*as_root("install packages", f"As root, run: apt-get install {' '.join(names)}",
                        " (NO_INSTALL=1 skips this)"),
               "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=600"]
        with step(f"Installing packages: {' '.join(names)}", cache.log("packages")) as job:
            job.run([*apt, "update"])
            job.run([*apt, "install", "--yes", "--no-install-recommends", *names])
