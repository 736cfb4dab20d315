"""What others say of a dataset in Marquez. Pure."""

from collections.abc import Iterator

from provisa_dagster.catalogs.openlineage.live import Live, owner_name
from provisa_dagster.catalogs.openlineage.names import spell
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.readback import Described, Readout
from provisa_dagster.snapshot.types import Table


def readout(table: Table, live: Live) -> Readout:
    tags: dict[str | None, list[str]] = {}
    for entry in live.their_entries("tags", "tags"):
        tags.setdefault(entry.get("field"), []).extend(_label(entry))
    owners = live.their_entries("ownership", "owners")
    itself = Described.of(
        live.description,
        owners=map(owner_name, owners),
        tags=(*live.dataset["tags"], *tags.get(None, ())),
    )
    fields = {each["name"]: each for each in live.dataset["fields"]}
    columns = {
        column.name: Described.of(
            field["description"], tags=(*field["tags"], *tags.get(field["name"], ()))
        )
        for column in table.columns
        if (field := fields.get(spell(column.name)))
    }
    return Readout(table.name, itself, columns)


def _label(tag: Body) -> Iterator[str]:
    """As the model would spell it, with the value as its parameter."""
    if key := tag.get("key"):
        value = tag.get("value")
        yield str(key) if value in (None, "", "true", True) else f"{key}:{value}"
