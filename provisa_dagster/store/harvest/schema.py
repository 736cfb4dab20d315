"""The tables of extractions and of the inventory."""

from sqlalchemy import JSON, Column, Double, Integer, LargeBinary, Table, Text

from provisa_dagster.store.schema import metadata

snapshots = Table(
    "provisa_harvest_snapshots",
    metadata,
    Column("org", Text, primary_key=True),
    Column("connection", Text, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("taken_at", Double, nullable=False),
    Column("name", Text),
    Column("run_id", Text),
    Column("counts", JSON, nullable=False),
    Column("extraction", LargeBinary, nullable=False),
)

inventory = Table(
    "provisa_harvest_inventory",
    metadata,
    Column("org", Text, primary_key=True),
    Column("connection", Text, primary_key=True),
    Column("database", Text, primary_key=True),
    Column("schema", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("history", JSON, nullable=False),
)
