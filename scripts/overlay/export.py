# SPDX-License-Identifier: GPL-2.0
"""Write each series as mail: whole commits, with our files inside and no retired code."""
import re
import shutil
import tempfile
from itertools import groupby
from pathlib import Path
from textwrap import fill

from . import retire
from .cover import finish_cover
from .series import Patch
from .steps import Failure, output
from .text import lines, write
from .tree import Tree


def owners(patches: list[Patch], files: list[str]) -> dict[str, Patch]:
    """Each overlay file's patch: the first whose Adds: names it."""
    found = {name: patch for patch in reversed(patches) for name in files if patch.adds(name)}
    if orphans := [name for name in files if name not in found]:
        raise Failure("no patch brings these files; name each on an 'Adds:' line:\n  " +
                      "\n  ".join(orphans))
    return found


def without_later_objects(name: str, text: str, later: set[str]) -> str:
    """A Build file or Makefile as it must read while the sources in `later` cannot be built.

    A directory's list of objects or programs comes early, and every commit has to build.
    """
    def is_early(word: str) -> bool:
        stem = Path(name).parent / word.removeprefix("$(OUTPUT)/").removesuffix(".o")
        return not later.isdisjoint({f"{stem}.c", f"{stem}.S"})

    def shortened(line: str) -> str:
        if rule := re.match(r"(\S+):", line):
            return "" if is_early(rule[1]) and not line.count("%") else line
        if not (match := re.fullmatch(r"(.*[+:]= )([\w. -]+)\n", line)):
            return line
        kept = [word for word in match[2].split() if not is_early(word)]
        return f"{match[1]}{' '.join(kept)}\n" if kept else ""

    return "".join(map(shortened, lines(text)))


def earlier_versions(patches: list[Patch], files: dict[str, str]) -> list[dict[str, str]]:
    """The overlay's files as each commit must have them: without what later ones grow in them."""
    versions = [files]
    for index, patch in reversed(list(enumerate(patches))):
        texts = dict(versions[0])
        for name, _, script in (value.partition(" ") for value in patch.field("Grows")):
            if name not in texts or not any(other.adds(name) for other in patches[:index]):
                raise Failure(f"{patch.path.name} grows {name}, which no earlier patch adds.")
            before = output(["sed", "-E", script], None, texts[name])
            if before == texts[name]:
                raise Failure(f"{name} no longer has what {patch.path.name} grows in it. "
                              f"Correct or remove its line 'Grows: {name} {script}'.")
            texts[name] = before
        versions.insert(0, texts)
    return versions[1:]


def full_message(patch: Patch, patches: list[Patch]) -> str:
    """A reader of a mail that nothing builds yet is told which one will."""
    hooks = [other.message.split("\n")[0] for other in patches
             if other.path.stem in patch.field("Part-of")]
    return patch.message + "".join(
        "\n" + fill(f'These files are first used by "{subject}".', 72) + "\n" for subject in hooks)


def identity(repo: Path) -> tuple[str, str]:
    """The user's name and address as git knows them, or else those of the last commit."""
    def setting(key: str, placeholder: str) -> str:
        return (output(["git", "config", key], repo, good=(0, 1)) or
                output(["git", "log", "-1", f"--format={placeholder}"], repo)).strip()

    return setting("user.name", "%an"), setting("user.email", "%ae")


def check_signer(tree: Tree) -> None:
    """A sign-off is a person's own statement, so it never borrows the last commit's name."""
    for key in ("user.name", "user.email"):
        if not output(["git", "config", key], tree.overlay, good=(0, 1)).strip():
            raise Failure(f"SIGNOFF=1 signs as you, but git has no {key}. "
                          f"Set it with 'git config {key} ...'.")


def posted(patches: list[Patch]) -> dict[Path, list[Patch]]:
    """The patches of each directory that has a cover letter. The others come last, and stay."""
    found = {directory: list(group) for directory, group in
             groupby(patches, lambda patch: patch.path.parent)
             if (directory / "cover-letter").exists()}
    ordered = [patch for group in found.values() for patch in group]
    if ordered != patches[:len(ordered)]:
        raise Failure("patches/series must list each directory's patches together, and those "
                      "without a cover-letter last.")
    return found


def export(tree: Tree, into: Path, signoff: bool = False) -> dict[Path, Patch]:
    """Write a numbered directory for each series. Return the mails in order, with their patches."""
    if signoff:
        check_signer(tree)
    files = tree.overlay_files()
    every = tree.patches()
    owner = owners(every, list(files))
    groups = posted(every)
    patches = [patch for group in groups.values() for patch in group]
    poster, address = identity(tree.overlay)
    git = ["git", "-c", f"user.name={poster}", "-c", f"user.email={address}",
           "-c", "commit.gpgSign=false", "-c", "format.signOff=false"]

    with tempfile.TemporaryDirectory() as directory:
        repo = Path(directory)

        def commit(message: str) -> None:
            output([*git, "add", "--all", "--force"], repo)
            output([*git, "commit", "--no-verify", "--cleanup=whitespace", "--file=-",
                    *["--signoff"] * signoff], repo, message)

        # Only the files that the series touches are needed to make its diffs.
        output([*git, "init"], repo)
        for name in {*files, *(name for patch in patches for name in patch.files)}:
            if (tree.base / name).exists():
                (repo / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(tree.base / name, repo / name)
        commit("base")

        absent, unbuilt = set(files), set(files)
        for patch, changes, texts in zip(patches, tree.replay(patches),
                                         earlier_versions(patches, files)):
            for change in changes:
                write(repo / change.name, retire.strip(change.after))
            added = [name for name in files if owner[name] is patch]
            for name in [*added, *(value.split()[0] for value in patch.field("Grows"))]:
                write(repo / name, texts[name])
                shutil.copymode(tree.overlay / name, repo / name)
            absent -= set(added)
            unbuilt -= {name for name in unbuilt - absent
                        if owner[name].field("Part-of") in ([], [patch.path.stem])}
            for name in set(files) - absent:
                if Path(name).name in ("Build", "Makefile"):
                    write(repo / name, without_later_objects(name, texts[name], unbuilt))
            if not changes and not added:
                raise Failure(f"{patch.path.name} changes nothing and adds no file.")
            commit(full_message(patch, patches))

        shutil.rmtree(into, ignore_errors=True)
        mails: dict[Path, Patch] = {}
        for number, (source, group) in enumerate(groups.items(), 1):
            target = into / f"{number}-{source.name}"
            after = len(patches) - len(mails) - len(group)
            output([*git, "format-patch", "--cover-letter", "--no-signature", "--output-directory",
                    target, f"HEAD~{after + len(group)}..HEAD~{after}"], repo)
            finish_cover(target, Patch.load(source / "cover-letter"), tree.base)
            mails |= zip(sorted(target.glob("*.patch")), group, strict=True)
    return mails
