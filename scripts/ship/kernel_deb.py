# SPDX-License-Identifier: GPL-2.0
"""`make deb-kernel`: the patched kernel, packaged by the kernel's own bindeb-pkg."""
import gzip
import os
import platform
import re
import shutil
from pathlib import Path

from overlay import builds, cache, packages, sources
from overlay.export import identity
from overlay.steps import Failure, say
from overlay.text import read, write

from .deb import DEBS, version

KEY_FILE = re.compile(r'^CONFIG_(SYSTEM_(?:TRUSTED|REVOCATION)_KEYS|MODULE_SIG_KEY)="(.+)"\n', re.M)


def running_config() -> Path:
    places = [Path(f"/boot/config-{platform.release()}"), Path("/proc/config.gz")]
    for path in filter(Path.exists, places):
        return path
    raise Failure(f"the running kernel's configuration is in neither {places[0]} nor "
                  f"{places[1]}. Give CONFIG=FILE, or CONFIG=debian.")


def configuration() -> str:
    # Out of the environment, which the kernel's build would see.
    given = os.environ.pop("CONFIG", "")
    if given == "debian":
        return sources.debian_config()
    path = Path(given).expanduser() if given else running_config()
    if not path.is_file():
        raise Failure(f"CONFIG={given} is not a file. Give a kernel's .config, or CONFIG=debian.")
    data = path.read_bytes()
    text = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode(
        errors="replace").replace("\r\n", "\n")
    if not re.search(r"^CONFIG_\w+=", text, re.M):
        raise Failure(f"{path} sets no CONFIG_ option. Give a kernel's .config, or CONFIG=debian.")
    return text


def keep_if_usable(option: re.Match[str]) -> str:
    """A distribution's configuration names key files that only its own builders have."""
    key = option[2]
    if key.startswith("pkcs11:") or (key.startswith("/") and Path(key).exists()):
        return option[0]
    say(f"  {option[1]} is left at its default: {key} is not the whole path of a file here.")
    return ""


def configure(source: Path, name: str, text: str) -> Path:
    """Complete a whole configuration with the defaults; return the object directory."""
    with builds.building(source, name, "Configuring the kernel") as (job, obj):
        write(obj / ".config", KEY_FILE.sub(keep_if_usable, text))
        job.run([*builds.kernel_make(source, obj), "ARCH=x86_64", "olddefconfig"],
                env=builds.environment())
    if "CONFIG_PERF_EVENTS=y" not in read(obj / ".config").splitlines():
        raise Failure("that configuration has no perf events. Set CONFIG_PERF_EVENTS=y in it.")
    return obj


def build() -> None:
    text = configuration()
    packages.install("base", "kernel", "deb-kernel")
    linux = builds.assembled_linux().path
    config = read(configure(linux, "deb-kernel", text) / ".config").splitlines()
    # The suffix keeps it from replacing the distribution's kernel of the same version,
    # and a kernel that has no disks from replacing one that can boot a machine.
    suffix = "-precise" if "CONFIG_BLOCK=y" in config else "-precise-guest"
    name, address = identity(cache.REPO)
    with builds.building(linux, "deb-kernel", "Building the kernel's packages") as (job, obj):
        job.run([*builds.kernel_make(linux, obj), "ARCH=x86_64", f"LOCALVERSION={suffix}",
                 f"KDEB_PKGVERSION={version()}-1", "bindeb-pkg"],
                env=builds.environment() | {"DEBFULLNAME": name, "DEBEMAIL": address})

    DEBS.mkdir(exist_ok=True)
    for old in [*DEBS.glob(f"linux-*{suffix}_*.deb"), *DEBS.glob(f"linux-*{suffix}-dbg_*.deb")]:
        old.unlink()
    for built in sorted(obj.parent.glob("linux-*_*.*")):
        # linux-libc-dev would replace the distribution's headers.
        if built.name.startswith(("linux-image", "linux-headers")):
            shutil.move(built, DEBS / built.name)
            say(f"  Wrote build/deb/{built.name}")
        else:
            built.unlink()
