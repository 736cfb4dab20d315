"""An org as it was: in another model, or at a git ref."""

import errno
import os
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path

from provisa_dagster.orgs.effective import Effective, OrgLoader, load_org
from provisa_dagster.orgs.org import Org
from provisa_dagster.problems import BadInput, Problem
from provisa_dagster.sources.file.shards import IsAFolder, Read, attempt, paths_of, read_bounded
from provisa_dagster.sources.location import is_url


def load_earlier(org: Org, old: str) -> Effective | None:
    """None when the model did not exist at that ref."""
    if is_url(old) or _is_a_model(old, org):
        return load_org(replace(org, model=old))
    if is_url(org.model):
        raise BadInput(f"--against: '{old}' is no model, and one at a URL has no git refs")
    folder = _folder_of(org)
    commit, top = _commit(folder, old), _git(folder, "rev-parse", "--show-toplevel")
    if commit is None or top is None:
        raise BadInput(f"--against: '{old}' is neither a file nor a git ref of {folder}")
    read = partial(_read_at, Path(os.fsdecode(top.strip())), commit.decode().strip())
    there = [str(path) for path in paths_of(org.model) if _exists(path, read)]
    if not there or (org.settings and not _exists(Path(org.settings), read)):
        return None
    try:
        return OrgLoader(replace(org, model=os.pathsep.join(there)), read).load()
    except BadInput as error:
        raise BadInput(
            [Problem(f"the model at {old} cannot be loaded:"), *error.problems]
        ) from None


def _is_a_model(old: str, org: Org) -> bool:
    if Path(old).is_dir() and not is_url(org.model) and _commit(_folder_of(org), old):
        raise BadInput(
            f"--against: '{old}' is both a folder and a git ref; write ./{old} or {old}~0"
        )
    return any(path.exists() for path in paths_of(old))


def _folder_of(org: Org) -> Path:
    first = paths_of(org.model)[0].resolve()
    return first if first.is_dir() else first.parent


def _exists(path: Path, read: Read) -> bool:
    return not isinstance(attempt(read, path), FileNotFoundError)


def _commit(folder: Path, ref: str) -> bytes | None:
    return _git(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")


def _read_at(top: Path, commit: str, path: Path) -> bytes:
    path = Path(os.path.realpath(path))
    if not path.is_relative_to(top):
        return read_bounded(path)
    name = f"{commit}:{'/'.join(path.relative_to(top).parts)}"
    if (content := _git(top, "cat-file", "blob", name)) is not None:
        return content
    if (listing := _git(top, "ls-tree", "-z", name)) is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    entries = [os.fsdecode(each).split("\t", 1) for each in listing.split(b"\0") if each]
    # A link to a folder is a blob to git, and is followed as it leads today.
    folders = {name for about, name in entries if "blob" not in about or (path / name).is_dir()}
    raise IsAFolder({name for _, name in entries} - folders, folders)


def _git(folder: Path, *arguments: str) -> bytes | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None
