"""Which of the two APIs a URL names."""

import re

from provisa_dagster.sources.api.provisa import ProvisaRemote
from provisa_dagster.sources.api.workspace import WorkspaceRemote
from provisa_dagster.sources.location import path_of
from provisa_dagster.sources.remote import Remote

_WORKSPACE = re.compile(r"/workspaces(/[^/]+(/model)?)?/*$")


def api_remote(location: str, org: str | None) -> Remote:
    kind = WorkspaceRemote if _WORKSPACE.search(path_of(location)) else ProvisaRemote
    return kind(location, org)
