"""The tables. They are prefixed, because Dagster's may live in the same database."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()

targets = Table(
    "provisa_targets",
    metadata,
    Column("org", Text, primary_key=True),
    Column("catalog", Text, primary_key=True),
    Column("provider", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("namespace", Text, nullable=False),
    Column("revision", Text),
    Column("exposure", JSON),
    Column("unshared", JSON),
    UniqueConstraint("address", "namespace", name="provisa_targets_site"),
)

bindings = Table(
    "provisa_bindings",
    metadata,
    Column("org", Text, primary_key=True),
    Column("catalog", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("asset", Text, nullable=False),
    Column("remote_id", Text),
    Column("body", JSON),
    Column("links", JSON, nullable=False),
)

leases = Table(
    "provisa_leases",
    metadata,
    Column("org", Text, primary_key=True),
    Column("catalog", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)

reports = Table(
    "provisa_reports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("org", Text, nullable=False),
    Column("catalog", Text, nullable=False),
    Column("run_id", Text, nullable=False),
    Column("ended_at", Double, nullable=False),
    Column("ok", Boolean, nullable=False),
    Column("document", JSON, nullable=False),
    Index("provisa_reports_by_target", "org", "catalog"),
    Index("provisa_reports_by_run", "run_id"),
)

outlines = Table(
    "provisa_outlines",
    metadata,
    Column("org", Text, primary_key=True),
    Column("revision", Text),
    Column("document", JSON, nullable=False),
)

changes = Table(
    "provisa_changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("org", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("catalogs", JSON, nullable=False),
    Column("manual", Boolean, nullable=False),
    Column("mass_retire_revision", Text),
    Column("widening_revision", Text),
    Column("added_at", Double, nullable=False),
    Column("taken", Boolean, nullable=False),
    Column("refusal", Text),
    Index("provisa_changes_by_taken", "taken"),
    sqlite_autoincrement=True,
)

deliveries = Table(
    "provisa_deliveries",
    metadata,
    Column("change", Integer, primary_key=True, autoincrement=False),
    Column("catalog", Text, primary_key=True),
    Column("org", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due_at", Double),
    Column("answered_by", Text),
    Index("provisa_deliveries_by_due", "due_at"),
)

pulses = Table(
    "provisa_pulses",
    metadata,
    Column("name", Text, primary_key=True),
    Column("at", Double, nullable=False),
)

settings = Table(
    "provisa_settings",
    metadata,
    Column("org", Text, primary_key=True),
    Column("serial", Integer, nullable=False),
    Column("document", JSON, nullable=False),
)

tokens = Table(
    "provisa_tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("hash", Text, nullable=False, unique=True),
    Column("org", Text, nullable=False),
    Column("rights", JSON, nullable=False),
    Column("role", Text),
    Column("name", Text),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

audit = Table(
    "provisa_audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("org", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("subject", Text),
    Column("detail", JSON, nullable=False),
    Index("provisa_audit_by_org", "org", "id"),
    sqlite_autoincrement=True,
)

progress = Table(
    "provisa_progress",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("catalog", Text, primary_key=True),
    Column("org", Text, nullable=False),
    Column("doing", Text, nullable=False),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
)
