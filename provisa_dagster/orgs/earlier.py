"""An org as it was: in another file, or at a git ref."""

import errno
import os
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path

from provisa_dagster.orgs.effective import Effective, OrgLoader, load_org
from provisa_dagster.orgs.org import Org
from provisa_dagster.problems import BadInput, Problem
from provisa_dagster.sources.location import is_url


def load_earlier(org: Org, old: str) -> Effective | None:
    """None when the model did not exist at that ref."""
    if is_url(old) or Path(old).is_file():
        return load_org(replace(org, model=old))
    if is_url(org.model):
        raise BadInput(f"--against: '{old}' is no model, and one at a URL has no git refs")
    folder = Path(org.model).resolve().parent
    commit = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{old}^{{commit}}")
    top = _git(folder, "rev-parse", "--show-toplevel")
    if commit is None or top is None:
        raise BadInput(f"--against: '{old}' is neither a file nor a git ref of {folder}")
    read = partial(_read_at, Path(os.fsdecode(top.strip())), commit.decode().strip())
    try:
        read(Path(org.model))
        if org.settings:
            read(Path(org.settings))
    except FileNotFoundError:
        return None
    try:
        return OrgLoader(org, read).load()
    except BadInput as error:
        raise BadInput(
            [Problem(f"the model at {old} cannot be loaded:"), *error.problems]
        ) from None


def _read_at(top: Path, commit: str, path: Path) -> bytes:
    path = path.resolve()
    if not path.is_relative_to(top):
        return path.read_bytes()
    content = _git(top, "cat-file", "blob", f"{commit}:{path.relative_to(top).as_posix()}")
    if content is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    return content


def _git(folder: Path, *arguments: str) -> bytes | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None
