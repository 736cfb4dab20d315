"""How an asset or a domain says that it is ours. Pure."""

import json
import re
from dataclasses import dataclass, replace
from typing import Self

_DOMAIN_MARK = re.compile(r"(Published|Retired) by Provisa for the org (.+)\.$")
# Escaped within the JSON, so that no HTML filter of the tenant's can alter a mark.
_MARKUP = {ord(character): f"\\u{ord(character):04x}" for character in "<>&"}


@dataclass(frozen=True, slots=True)
class Mark:
    """The value of `Provisa Mark`: all that a lost store knew of the asset."""

    org: str
    community: str
    key: str
    asset: str
    parent: str | None = None
    mentions: tuple[str, ...] = ()
    stated: tuple[str, ...] = ()
    """Those of Collibra's own attribute types that we gave a value, and roles that we ever gave."""
    retired: bool = False

    def text(self) -> str:
        fields = {name: value for name in self.__slots__ if (value := getattr(self, name))}
        return json.dumps(fields, separators=(",", ":")).translate(_MARKUP)

    @classmethod
    def read(cls, text: str) -> Self | None:
        try:
            mark = cls(**json.loads(text))
            return replace(mark, mentions=tuple(mark.mentions), stated=tuple(mark.stated))
        except (ValueError, TypeError):
            return None


@dataclass(frozen=True)
class Owner:
    org: str
    community: str
    adopt: bool

    def made(self, mark: Mark) -> bool:
        return (mark.org, mark.community) == (self.org, self.community)

    def domain_description(self, text: str, *, retired: bool = False) -> str:
        """A domain has no attributes, so the last line of its description is its mark."""
        state = "Retired" if retired else "Published"
        return f"{text}\n\n{state} by Provisa for the org {self.org}.".strip()


def domain_mark(description: str) -> tuple[str | None, bool]:
    """The org that a domain's description names, and whether it says retired."""
    found = _DOMAIN_MARK.search(description)
    return (found[2], found[1] == "Retired") if found else (None, False)
