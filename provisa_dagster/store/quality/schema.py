"""The tables of quality results and of health."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from provisa_dagster.store.schema import metadata

results = Table(
    "provisa_quality_results",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("org", Text, nullable=False),
    Column("check_id", Text, nullable=False),
    Column("at_ms", BigInteger, nullable=False),
    Column("table", Text, nullable=False),
    Column("column", Text),
    Column("name", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("dimension", Text),
    Column("status", Text, nullable=False),
    Column("metric_value", Double),
    Column("link", Text),
    Column("received_at", Double, nullable=False),
    UniqueConstraint("org", "check_id", "at_ms", name="provisa_quality_results_run"),
    sqlite_autoincrement=True,
)

receipts = Table(
    "provisa_quality_receipts",
    metadata,
    Column("org", Text, primary_key=True),
    Column("catalog", Text, primary_key=True),
    Column("result", Integer, primary_key=True, autoincrement=False),
    Column("fate", Text, nullable=False),
    Column("assertion", Text),
    Column("message", Text, nullable=False),
)

health = Table(
    "provisa_health",
    metadata,
    Column("org", Text, primary_key=True),
    Column("catalog", Text, primary_key=True),
    Column("activity", Text, primary_key=True),
    Column("last_attempt", Double, nullable=False),
    Column("last_success", Double),
    Column("failing_since", Double),
    Column("error", Text),
    Column("unmatched", Integer),
    Column("announced", Boolean, nullable=False),
)
