# SPDX-License-Identifier: GPL-2.0
"""`make old-files`: record small files with a release's tools, and note what its perf reads."""
import hashlib
import lzma
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from overlay import builds, cache
from overlay.command import run_target
from overlay.steps import Failure, output, say, step

FILES = cache.REPO / "scripts/tests/old-files"
# In the guest's memory. No machine has it, so no reader finds symbols that another lacks.
STAGE = "/dev/shm/old-files"
IN_GUEST = f"""
mkdir {STAGE} && cp -L "$@" {STAGE} && here=$PWD && cd {STAGE} || exit
env -i PATH=. LD_LIBRARY_PATH={STAGE} /bin/sh -c "$RECORD" >/dev/null &&
    cp perf.data "$here" && rm ./*
"""

EVERY_SAMPLE = "comm,pid,tid,time,event,period,ip,misc"
ACCESS = "addr,data_src,weight"
SUMMARY = "report --precise-info"
SITES = "report --stdio -q -F sample,alloc_site"


@dataclass(frozen=True)
class Recording:
    name: str
    machine: str        # pmuvm's options
    command: str        # its program is one of samples/perf
    fields: str         # for perf script, beside EVERY_SAMPLE


RECORDINGS = [
    Recording("allocs", "--cpu icelake",
              "perf mem record -N -t load --ldlat 3 -U -c 4001 --allocs -- alloc_sites",
              f"{ACCESS},alloc_site"),
    Recording("allocs-pipe", "--cpu icelake --skid 7",
              "perf record -e cpu/mem-loads,ldlat=3/upp -c 9973 --allocs --skid -o - "
              "-- alloc_sites | /bin/cat >perf.data", "addr,alloc_site,iregs,pmiregs,skid"),
    Recording("skid", "--cpu haswell --skid 7",
              "perf record -N -e cycles:upp -c 4000037 -g -I --user-regs=sp,bp --skid -- skid",
              "iregs,uregs,pmiregs,skid"),
    Recording("exact-only", "--cpu zen4 --faults 4",
              "perf record -N -e cycles:upp -c 2000000 --exact-only -- skid", ""),
    Recording("mem-icelake", "--cpu icelake",
              "perf mem record -N -U -c 4999 --phys-data --data-page-size -- cache_levels 50000",
              f"{ACCESS},phys_addr,data_page_size"),
    Recording("mem-zen4", "--cpu zen4",
              "perf mem record -N -z -U -c 131072 -- cache_levels 50000", ACCESS),
    Recording("stock", "--cpu icelake --stock",
              "perf mem record -N -U -c 14999 -I -- cache_levels 50000", f"{ACCESS},iregs"),
]


def ask(perf: Path, question: str, data: bytes, piped: bool) -> str:
    """What `perf` prints of a recording. It must succeed, and complain of nothing."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "perf.data").write_bytes(data)
        done = subprocess.run([perf, *shlex.split(question), "-i", "-" if piped else "perf.data"],
                              cwd=home, input=data * piped, capture_output=True, check=False,
                              env={"HOME": home, "LC_ALL": "C", "PERF_CONFIG": os.devnull,
                                   "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "")})
    if done.returncode or done.stderr:
        raise Failure(f"perf {question} gave status {done.returncode}:\n{done.stderr.decode()}")
    return done.stdout.decode()


def disguised(binary: Path, scratch: Path) -> str:
    """A copy with a build id of its own, which leads no reader to the machine's debug files."""
    data = binary.read_bytes()
    for build_id in re.findall(r"Build ID: (\w{40})", output(["readelf", "--notes", binary])):
        data = data.replace(bytes.fromhex(build_id), hashlib.sha1(binary.name.encode()).digest())
    (scratch / binary.name).write_bytes(data)
    (scratch / binary.name).chmod(0o755)
    return binary.name


def record(build: Path, recording: Recording, scratch: Path) -> bytes:
    tools = build / ("stock/bin" if "--stock" in recording.machine else "bin")
    program = recording.command.split(" -- ")[1].split()[0]
    loader = Path("/lib64/ld-linux-x86-64.so.2")
    output(["gcc", "-O2", "-D_GNU_SOURCE", "-fno-omit-frame-pointer", "-pthread", "-o", program,
            f"-Wl,-z,now,--dynamic-linker={STAGE}/{loader.name}",
            cache.REPO / f"samples/perf/{program}.c"], scratch)
    libc = Path(output(["gcc", "-print-file-name=libc.so.6"]).strip())
    mapped = [disguised(binary, scratch)
              for binary in (scratch / program, loader, libc, *tools.glob("*.so"))]
    output(["env", f"RECORD={recording.command}", f"HOME={scratch}", build / "bin/pmuvm",
            "--seed", "1", *recording.machine.split(), "--", "sh", "-c", IN_GUEST, "sh",
            tools / "perf", *mapped], scratch)
    return (scratch / "perf.data").read_bytes()


def check_anonymous(name: str, text: bytes) -> None:
    for trace in map(str, (cache.ROOT, cache.REPO, f"{Path.home()}/", f"{tempfile.gettempdir()}/",
                           "/usr/")):
        if os.fsencode(trace) in text:
            raise Failure(f"{name} would give away '{trace}'.")


def note(perf: Path, recording: Recording, data: bytes) -> str:
    piped = " -o - " in recording.command
    questions = [f"script --ns -F {EVERY_SAMPLE},{recording.fields}".rstrip(","), SUMMARY,
                 *[f"{SITES} --show-recorder"] * ("--allocs" in recording.command)]
    return f"pmuvm {recording.machine} -- {recording.command}\n" + "".join(
        f"$ perf {question}\n" + "".join(
            f"{' '.join(line.split())}\n" for line in ask(perf, question, data, piped).splitlines()
            if line.strip())
        for question in questions)


def add_release() -> None:
    checkout = Path(os.environ.pop("FROM", "") or cache.REPO).resolve()
    commit = os.environ.get("NAME") or output(["git", "rev-parse", "--short", "HEAD"], checkout)
    home = FILES / commit.strip()
    if home.exists():
        raise Failure(f"{home} exists, and a release's files are never replaced.")
    with step("Building that release", cache.log("old-files")) as job:
        job.run(["make", "-C", checkout, "all", "stock"], env=builds.environment())

    build = (checkout / "build").resolve()
    with tempfile.TemporaryDirectory() as directory:
        (made := Path(directory, "made")).mkdir()
        for recording in RECORDINGS:
            say(f"  Recording {recording.name} ...")
            data = record(build, recording, Path(directory))
            text = note(build / "bin/perf", recording, data)
            # A compressed recording shows its paths only when it is dumped.
            check_anonymous(recording.name, data + ask(build / "bin/perf", "report -D", data,
                                                       " -o - " in recording.command).encode())
            (made / f"{recording.name}.xz").write_bytes(lzma.compress(data))
            (made / f"{recording.name}.txt").write_text(text)
        shutil.copytree(made, home)
    say(f"  Wrote {home.relative_to(cache.REPO)}")


if __name__ == "__main__":
    run_target(add_release)
