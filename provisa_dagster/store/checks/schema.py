"""The tables of check results and profiles."""

from sqlalchemy import JSON, BigInteger, Column, Double, Table, Text

from provisa_dagster.store.schema import metadata


def _whose() -> list[Column[str]]:
    return [Column(name, Text, primary_key=True) for name in ("org", "connection")]


results = Table(
    "provisa_check_results",
    metadata,
    *_whose(),
    Column("id", Text, primary_key=True),
    Column("family", Text, nullable=False),
    Column("result", JSON, nullable=False),
)

profiles = Table(
    "provisa_profiles",
    metadata,
    *_whose(),
    Column("table_name", Text, primary_key=True),
    Column("at_ms", BigInteger, primary_key=True, autoincrement=False),
    Column("counts", JSON, nullable=False),
)

# Values from the data are kept apart from the counts, so that one statement purges a column's.
ranges = Table(
    "provisa_profile_ranges",
    metadata,
    *_whose(),
    Column("table_name", Text, primary_key=True),
    Column("column_name", Text, primary_key=True),
    Column("at_ms", BigInteger, primary_key=True, autoincrement=False),
    Column("minimum", Double),
    Column("maximum", Double),
    Column("mean", Double),
)
