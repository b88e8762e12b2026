# SPDX-License-Identifier: GPL-2.0
"""`make cross` and `make guest`."""
import os
import sys

from overlay import builds, packages, tree
from overlay.command import run_target, switch
from overlay.steps import Failure
from runtests.report import tally
from runtests.results import Case, Verdict

from . import booting, compiling, guests, power
from .targets import GUESTS, VARIANTS, Guest, Variant

DEFAULT_GUEST = "ppc64le"


def chosen_guests() -> list[Guest]:
    names = os.environ.get("ARCHES", "").replace(",", " ").split() or [DEFAULT_GUEST]
    if names == ["all"]:
        return list(GUESTS.values())
    if unknown := [name for name in names if name not in GUESTS]:
        raise Failure(f"ARCHES: there is no guest '{unknown[0]}'. "
                      f"Choose from {', '.join(GUESTS)}, or all.")
    return [GUESTS[name] for name in names]


def prepare(chosen: list[Guest], *groups: str) -> tree.Tree:
    packages.install("base", "kernel", "guest", *groups,
                     *(f"guest-{guest.name}" for guest in chosen))
    return builds.assembled_linux()


def build_guest(guest: Guest, linux: tree.Tree, stock: bool) -> None:
    guests.init(guest)
    guests.selftests(guest, linux)
    guests.perf(guest, linux, stock)
    guests.kernel(guest, linux, stock)


def build(chosen: list[Guest], stock: bool) -> None:
    linux = prepare(chosen)
    for guest in chosen:
        build_guest(guest, linux, stock)


def show(title: str, cases: list[Case]) -> list[Case]:
    """These machines have every feature that the tests ask for, so none may skip."""
    cases = [Case(case.name, Verdict.FAILED, f"skipped: {case.note}")
             if case.verdict == Verdict.SKIPPED else case for case in cases]
    failed = [case for case in cases if case.verdict == Verdict.FAILED]
    print(f"{'FAIL' if failed else 'ok':4} {title:50} {tally(cases)}", flush=True)
    for case in failed:
        print("     " + ": ".join(filter(None, (case.name, case.note))), flush=True)
    return cases


def compile_variant(variant: Variant, linux: tree.Tree) -> list[Case]:
    try:
        count = compiling.compile_variant(variant, linux)
    except Failure as failure:
        return show(f"{variant.name}: W=1", [booting.case("", str(failure))])
    return show(f"{variant.name}: {count} files with W=1", [booting.case("", "")])


def link_library(guest: Guest, linux: tree.Tree) -> list[Case]:
    problem = ""
    try:
        compiling.link_library(guest, linux)
    except Failure as failure:
        problem = str(failure)
    return show(f"{guest.name}: libperf-allocs.so links", [booting.case("", problem)])


def test(chosen: list[Guest], stock: bool) -> bool:
    builds.perf()
    linux = prepare(chosen, "cross")
    cases = [case for variant in VARIANTS for case in compile_variant(variant, linux)]
    cases += [case for guest in GUESTS.values() for case in link_library(guest, linux)]

    # All the stock kernels first, so that their tree is switched only once.
    for guest in chosen if stock else []:
        guests.kernel(guest, linux, stock=True)
    for guest in chosen:
        build_guest(guest, linux, stock=False)
        cases += show(f"{guest.name}: selftest and KUnit", booting.selftest_and_kunit(guest))
        cases += show(f"{guest.name}: its recording, read here", booting.foreign_recording(guest))
        if stock:
            cases += show(f"{guest.name}: against the stock kernel", booting.against_stock(guest))
        if stock and guest.name == "ppc64le":
            cases += show(f"{guest.name}: the PMU's registers", power.pmu_registers(guest))

    print("\nThe guests' output is in build/logs/cross")
    print(tally(cases))
    return all(case.verdict == Verdict.PASSED for case in cases)


def main(command: str) -> bool:
    chosen, stock = chosen_guests(), switch("STOCK")
    if command == "build":
        build(chosen, stock)
        return True
    return test(chosen, stock or os.environ.get("ARCHES") == "all")


if __name__ == "__main__":
    run_target(lambda: main(*sys.argv[1:]))
