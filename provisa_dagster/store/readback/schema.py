"""The tables of accepted values, locks and classifications."""

from sqlalchemy import JSON, Column, Double, Integer, Table, Text

from provisa_dagster.store.schema import metadata

serials = Table(
    "provisa_readback_serials",
    metadata,
    Column("org", Text, primary_key=True),
    Column("serial", Integer, nullable=False),
)

accepted = Table(
    "provisa_accepted",
    metadata,
    Column("org", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("table_name", Text, nullable=False),
    Column("column_name", Text),
    Column("field", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("replaces", Text),
    Column("catalog", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("at", Double, nullable=False),
)

locks = Table(
    "provisa_locks",
    metadata,
    Column("org", Text, primary_key=True),
    Column("catalog", Text, primary_key=True),
    Column("table_name", Text, primary_key=True),
    Column("actor", Text, nullable=False),
    Column("at", Double, nullable=False),
)

classifications = Table(
    "provisa_classifications",
    metadata,
    Column("org", Text, primary_key=True),
    Column("catalog", Text, primary_key=True),
    Column("table_name", Text, primary_key=True),
    Column("column_name", Text, primary_key=True),
    Column("labels", JSON, nullable=False),
    Column("seen_at", Double, nullable=False),
)
