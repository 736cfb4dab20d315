"""The entries that a harvested table gives, before any has met the model."""

from collections.abc import Iterator

from provisa_dagster.connectors.found import FoundColumn, FoundTable, Keys
from provisa_dagster.harvest.naming import Place, model_name, place_of
from provisa_dagster.harvest.promotion.entries import AWAITING, Entry
from provisa_dagster.harvest.promotion.view_sql import in_model

UNFIT_NAME = "its name holds ${, which a model reads as a reference, or is blank"
NO_DOMAIN = ""


def is_fit(name: str) -> bool:
    return "${" not in name and "\0" not in name and bool(name.strip())


def draft_of(table: FoundTable, source: str, source_type: str) -> Entry:
    place, keys = place_of(source, table.relation), table.keys or Keys()
    sql = table.view_sql and in_model(table.view_sql, source_type, source, table.relation)
    return _present(
        dict(zip(("source_id", "schema", "table"), place, strict=True))
        | {
            "domain_id": NO_DOMAIN,
            "draft": True,
            AWAITING: True,
            "description": _inert(table.comment),
            "view_sql": _inert(sql),
            "materialize": (sql and table.kind == "materialized_view") or None,
            "columns": [_column(each, keys) for each in table.columns if is_fit(each.name)],
        }
    )


def joins_of(table: FoundTable, source: str) -> Iterator[tuple[Place, Entry]]:
    """A relationship for each foreign key, with the place of its target."""
    name, keys = model_name(source, table.relation), table.keys or Keys()
    unique = [set(columns) for columns in (keys.primary, *keys.unique) if columns]
    for key in keys.foreign:
        label = _inert(key.name) or "_".join(key.columns)
        is_single = any(columns <= set(key.columns) for columns in unique)
        yield (
            place_of(source, key.target),
            {
                "id": f"{name}.{label}",
                "alias": label,
                "source_table_id": name,
                "source_column": ",".join(key.columns),
                "target_table_id": model_name(source, key.target),
                "target_column": ",".join(key.target_columns),
                "cardinality": "one-to-one" if is_single else "many-to-one",
            },
        )


def _column(column: FoundColumn, keys: Keys) -> Entry:
    return _present(
        {
            "name": column.name,
            "data_type": _inert(column.type),
            "description": _inert(column.comment),
            "is_primary_key": column.name in keys.primary or None,
            "scope": "restricted",  # empty grants alone would open it to everyone
            "visible_to": [],
            AWAITING: True,
        }
    )


def _inert(text: str | None) -> str | None:
    """Or else a comment such as ${env:PASSWORD} would publish the server's environment."""
    return (text or "").replace("\0", "").replace("${", "$ {").strip() or None


def _present(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if value is not None}
