"""Says whose a record is, and what of the model it stands for. Pure."""

import json
import re
from dataclasses import dataclass
from typing import NamedTuple

from provisa_dagster.catalogs.datazone.kinds import Form, Kind, as_text
from provisa_dagster.catalogs.protocol import Body

_LABEL = "Provisa mark: "
_QUOTED = r'"(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{4})*"'
_LINE = re.compile(rf"{_LABEL}(\[{_QUOTED},{_QUOTED},{_QUOTED}\])")


class Mark(NamedTuple):
    org: str
    namespace: str
    name: str


def mark_on(kind: Kind, record: Body) -> Mark | None:
    if isinstance(kind.marked_in, Form):
        form = kind.marked_in.on(record)
        mark = Mark(form.get("org", ""), form.get("namespace", ""), form.get("modelName", ""))
        return mark if all(mark) else None
    lines = _LINE.findall(record.get(kind.marked_in, ""))
    return Mark(*json.loads(lines[-1])) if lines else None


@dataclass(frozen=True)
class Owner:
    org: str
    namespace: str
    adopt: bool

    def fields(self, name: str) -> dict[str, str]:
        """The mark, for a form."""
        return {"org": self.org, "namespace": self.namespace, "modelName": name}

    def line(self, name: str) -> str:
        """The mark, for the end of a description: a glossary and a term have no forms."""
        return _LABEL + as_text([self.org, self.namespace, name])

    def name_on(self, kind: Kind, record: Body) -> str | None:
        """The model's name for the record, if it is ours."""
        mark = mark_on(kind, record)
        return mark.name if mark and mark[:2] == (self.org, self.namespace) else None
