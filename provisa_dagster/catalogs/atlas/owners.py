"""Atlas has one text for an entity's owner, so several are listed in it. Pure."""

from hashlib import sha256

from provisa_dagster.catalogs.protocol import Body

MARK = "provisaOwner"
"""A digest of each owner that we listed. Any other is a steward's."""


def stewards_owners(live: Body) -> list[str]:
    ours = (live.get("customAttributes") or {}).get(MARK, "").split()
    return [name for name in _listed(_text(live)) if _digest(name) not in ours]


def merged(default: str | None, stated: list[str], live: Body) -> tuple[str | None, str]:
    """The text and its mark. The `default` owner is not put back where a steward replaced it."""
    held, theirs = _listed(_text(live)), stewards_owners(live)
    defaults = [name for name in _listed(default) if name in held or not theirs]
    ours = [name for name in _listed(*defaults, *stated) if name not in theirs]
    text = _text(live) if {*held} == {*ours, *theirs} else "; ".join([*ours, *theirs])
    return text or None, " ".join(map(_digest, ours))


def _text(live: Body) -> str | None:
    return (live.get("attributes") or {}).get("owner")


def _listed(*texts: str | None) -> list[str]:
    names = (name.strip() for text in texts for name in (text or "").split(";"))
    return list(dict.fromkeys(filter(None, names)))


def _digest(name: str) -> str:
    """Short, since a custom attribute holds 500 characters."""
    return sha256(name.encode()).hexdigest()[:8]
