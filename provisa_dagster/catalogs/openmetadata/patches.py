"""JSON Patch between two forms of an entity, and our share of the lists that stewards edit too."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from provisa_dagster.catalogs.openmetadata.names import Naming, names_in
from provisa_dagster.catalogs.protocol import Body

_ABSENT: tuple[object, ...] = (None, "", [], {})


def operations(live: Body, wanted: Body, path: str = "") -> Iterator[Body]:
    """Only for the keys of `wanted`. An empty value equals none, as the server leaves those out."""
    for key, value in wanted.items():
        before, at = live.get(key), f"{path}/{key}"
        if before == value or (before in _ABSENT and value in _ABSENT):
            continue
        if value is None:
            yield {"op": "remove", "path": at}
        elif key == "extension" and before:
            yield from operations(before, value, at)
        elif key in ("columns", "children") and _names(before or []) == _names(value):
            for index, pair in enumerate(zip(before or [], value, strict=True)):
                yield from operations(*pair, f"{at}/{index}")
        else:
            yield {"op": "add", "path": at, "value": without_nulls(value)}


def without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {key: without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [without_nulls(each) for each in value] if isinstance(value, list) else value


def _names(columns: Sequence[Body]) -> list[str]:
    return [column["name"] for column in columns]


def reference(entity: Body, entity_type: str) -> Body:
    return {"id": entity["id"], "type": entity_type}


def set_directly(references: Sequence[Body] | None) -> list[Body]:
    """Inherited owners and domains are worked out on each read, and are not the entity's own."""
    return [each for each in references or () if not each.get("inherited")]


def references(live: Sequence[Body] | None, wanted: list[Body]) -> Sequence[Body] | None:
    """`wanted`; or `live` itself when it names the same entities, so that nothing is patched."""
    same = {each["id"] for each in set_directly(live)} == {each["id"] for each in wanted}
    return live if same else wanted


@dataclass(frozen=True)
class Labeller:
    naming: Naming
    account: str
    earlier_accounts: Collection[str] = ()

    def merged(self, live: Sequence[Body] | None, wanted: Sequence[str]) -> list[Body]:
        """The live labels, with ours made equal to the FQNs `wanted`."""
        kept = [each for each in live or () if each["tagFQN"] in wanted or not self._applied(each)]
        present = {each["tagFQN"] for each in kept}
        merged = [*kept, *(self._label(name) for name in wanted if name not in present)]
        if merged == list(live or ()):
            return merged
        # The server derives these from terms on each read. Sent back, they could outlive the term.
        return [each for each in merged if each.get("labelType") != "Derived"]

    def theirs(self, holder: Body) -> list[Body]:
        """The labels that others put on it, without those that the server derives from terms."""
        labels = (each for each in holder.get("tags") or () if each.get("labelType") != "Derived")
        return [each for each in labels if not self._applied(each)]

    def _applied(self, label: Body) -> bool:
        return (
            label.get("labelType") == "Automated"
            and label.get("appliedBy") in (self.account, *self.earlier_accounts)
            and self.naming.defines(label["tagFQN"])
        )

    def _label(self, name: str) -> Body:
        is_term = names_in(name)[0] == self.naming.glossary
        return {
            "tagFQN": name,
            "source": "Glossary" if is_term else "Classification",
            "labelType": "Automated",
            "state": "Confirmed",
            "appliedBy": self.account,
        }
