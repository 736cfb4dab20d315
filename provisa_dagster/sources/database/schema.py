"""The tables. A trigger moves an org's `stamp` at every write to its entries, by any client."""

from sqlalchemy import Column, DateTime, Integer, MetaData, Table, Text

_metadata = MetaData()

models = Table(
    "provisa_models",
    _metadata,
    Column("org", Text, primary_key=True),
    Column("stamp", Text),
    Column("deleted_at", DateTime(timezone=True)),
)

entries = Table(
    "provisa_model_entries",
    _metadata,
    Column("id", Integer, primary_key=True),
    Column("org", Text),
    Column("section", Text),
    Column("position", Integer),  # within a list; NULL where the row is the section's whole value
    Column("name", Text),
    Column("body", Text),  # JSON as text, since jsonb would reorder keys
    Column("deleted_at", DateTime(timezone=True)),
)
