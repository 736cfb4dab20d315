"""Where real servers are kept, and fetching one from its maker's Maven artifacts."""

import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path


def server_folder(name):
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    servers = os.environ.get("PROVISA_TEST_SERVERS") or user_cache / "provisa-dagster" / "servers"
    return Path(servers).resolve() / name


@cache
def ask_maven(artifact, folder):
    """Why the artifact could not be fetched into the folder; None if it was."""
    if not shutil.which("mvn"):
        return "`mvn` is not on the PATH"
    copy = ["dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
    with tempfile.TemporaryDirectory() as no_project:
        done = subprocess.run(
            ["mvn", "--batch-mode", "--quiet", *copy],
            cwd=no_project,
            capture_output=True,
            text=True,
        )
    if done.returncode == 0:
        return None
    errors = [line for line in done.stdout.splitlines() if "ERROR" in line] or [done.stderr]
    return f"Maven could not fetch {artifact}: {errors[0]}"
