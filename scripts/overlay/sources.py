# SPDX-License-Identifier: GPL-2.0
"""Get the untouched sources: from Debian, or from a directory or tarball of the user's."""
import lzma
import os
import re
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path

from . import cache, packages
from .steps import Failure, Step, output, step

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
DEBIAN_12 = [("deb", "Debian", "bookworm"), ("deb", "Debian-Security", "bookworm-security")]
Fetch = Callable[[Step, Path, Path], None]


def mirror(label: str) -> str | None:
    """The machine's own mirror of one of Debian's archives."""
    found = output(["apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}"])
    return next(iter(found.split()), None)


def private_apt(job: Step, scratch: Path, suites: list[tuple[str, str, str]]) -> list[str]:
    """An apt-get for (type, archive label, suite) that leaves the machine's state alone."""
    if not shutil.which("apt-get"):
        raise Failure("sources are fetched with apt-get, which this machine lacks. "
                      "Give LINUX_SRC= and QEMU_SRC= a directory or a tarball.")
    lines = [f"{kind} [signed-by={KEYRING}] {uri} {suite} main\n"
             for kind, label, suite in suites if (uri := mirror(label))]
    if not lines:
        raise Failure("apt knows no Debian mirror. Run 'apt-get update', "
                      "or give LINUX_SRC= and QEMU_SRC= a directory or a tarball.")
    (scratch / "sources.list").write_text("".join(lines))
    (scratch / "lists" / "partial").mkdir(parents=True)
    apt = ["apt-get", f"-oDir::Etc::SourceList={scratch}/sources.list",
           "-oDir::Etc::SourceParts=-", f"-oDir::State::Lists={scratch}/lists",
           f"-oDir::Cache={scratch}", "-oAcquire::Languages=none", "-oAcquire::Retries=3"]
    job.run([*apt, "update"])
    return apt


def unpack(job: Step, tarball: Path, tree: Path) -> None:
    tree.mkdir()
    job.run(["tar", "-xf", tarball, "-C", tree, "--strip-components=1", "--no-same-owner"],
            env={"XZ_OPT": "-T0"})


def fetch_package(job: Step, scratch: Path, suites: list[tuple[str, str, str]], name: str,
                  into: Path) -> None:
    job.run([*private_apt(job, scratch, suites), "download", name], cwd=scratch)
    job.run(["dpkg-deb", "-x", next(scratch.glob("*.deb")), into])


def fetch_linux(job: Step, scratch: Path, tree: Path) -> None:
    fetch_package(job, scratch, DEBIAN_12, "linux-source-6.12", scratch / "deb")
    unpack(job, next(scratch.glob("deb/usr/src/linux-source-*.tar.*")), tree)


def fetch_configs(job: Step, scratch: Path, tree: Path) -> None:
    fetch_package(job, scratch, DEBIAN_12, "linux-config-6.12", tree)


def fetch_qemu(job: Step, scratch: Path, tree: Path) -> None:
    apt = private_apt(job, scratch, [("deb-src", "Debian", "trixie")])
    job.run([*apt, "source", "--download-only", "qemu"], cwd=scratch)
    job.run(["dpkg-source", "-x", next(scratch.glob("*.dsc")), tree])


def fetch_meson(job: Step, scratch: Path, tree: Path) -> None:
    fetch_package(job, scratch, [("deb", "Debian", "trixie")], "meson", tree)


def copy_from(given: Path) -> Fetch:
    def fetch(job: Step, _scratch: Path, tree: Path) -> None:
        if given.is_file():
            unpack(job, given, tree)
            return
        tree.mkdir()
        job.run(["cp", "-a", "--reflink=auto", *(p for p in given.iterdir() if p.name != ".git"),
                 tree])
        job.run(["chmod", "-R", "u+w", tree])
        if (tree / ".config").exists():
            job.run(["make", "-C", tree, "mrproper"])
    return fetch


def choice(variable: str) -> Path | None:
    """What the user chose. It is remembered, since pmuvm runs make for the stock kernel."""
    memory = cache.WORK / "state" / variable
    value = os.environ.get(variable) or (memory.read_text() if memory.exists() else "debian")
    if value == "debian":
        memory.unlink(missing_ok=True)
        return None
    given = Path(value).expanduser().resolve()
    if not (given.is_dir() or given.is_file() and
            (given.suffix == ".zst" or tarfile.is_tarfile(given))):
        raise Failure(f"{variable}={value} is neither a directory nor a tarball. "
                      f"Name one, or use {variable}=debian.")
    memory.parent.mkdir(parents=True, exist_ok=True)
    memory.write_text(str(given))
    return given


def obtain(name: str, fetch: Fetch, given: Path | None = None) -> Path:
    identity, title = "debian", f"Fetching {name} from Debian"
    if given:
        listing = output(["find", given, "-name", ".git", "-prune", "-o", "-type", "f",
                          "-printf", "%p %s %T@\n"])
        identity, title = cache.digest(*sorted(listing.splitlines())), f"Copying {given}"
        fetch = copy_from(given)

    def fill(home: Path) -> None:
        packages.install("base")
        scratch = home / "scratch"
        scratch.mkdir()
        with step(title, cache.log(f"fetch-{name}")) as job:
            fetch(job, scratch, home / name)
        # Debian's package moves, so the name of its directory does not say what it holds.
        (home / "id").write_text(cache.digest(identity, *sorted(os.listdir(scratch))))
        shutil.rmtree(scratch)

    return cache.create(cache.ROOT / "sources" / f"{name}-{identity}", fill) / name


def identity_of(tree: Path) -> str:
    return (tree.parent / "id").read_text()


def check_version(variable: str, what: str, want: str, found: str) -> None:
    if not f"{found}.".startswith(f"{want}."):
        raise Failure(f"the patches are for {what} {want}.y, but the base is "
                      f"{f'{what} {found}' if found else f'no {what} tree'}. "
                      f"Point {variable}= at a {want}.y tree, or use {variable}=debian.")


def head_of(path: Path) -> str:
    return path.read_text(errors="replace")[:400] if path.is_file() else ""


def linux_version(tree: Path) -> str:
    return ".".join(re.findall(r"^(?:VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)",
                               head_of(tree / "Makefile"), re.M))


def linux() -> Path:
    tree = obtain("linux", fetch_linux, choice("LINUX_SRC"))
    check_version("LINUX_SRC", "Linux", "6.12", linux_version(tree))
    return tree


def debian_config() -> str:
    """The configuration of Debian's own 6.12 kernel for amd64."""
    configs = obtain("linux-config", fetch_configs) / "usr/src/linux-config-6.12"
    return lzma.decompress((configs / "config.amd64_none_amd64.xz").read_bytes()).decode()


def qemu() -> Path:
    tree = obtain("qemu", fetch_qemu, choice("QEMU_SRC"))
    check_version("QEMU_SRC", "QEMU", "10.0", head_of(tree / "VERSION").strip())
    return tree


def meson() -> Path:
    """Python packages holding a meson that is new enough for QEMU; Debian 12's is not."""
    return obtain("meson", fetch_meson) / "usr/lib/python3/dist-packages"


def fetch_power_emulator(job: Step, scratch: Path, tree: Path) -> None:
    fetch_package(job, scratch, [("deb", "Debian", "bookworm-backports")], "qemu-system-ppc", tree)
    # It looks for its firmware beside itself; that of the installed version will do.
    (tree / "usr/share/qemu").symlink_to("/usr/share/qemu")


def power_emulator() -> Path:
    """A directory with QEMU 10's qemu-system-ppc64. The PMU of Debian 12's never interrupts."""
    return obtain("qemu-system-ppc", fetch_power_emulator) / "usr/bin"
