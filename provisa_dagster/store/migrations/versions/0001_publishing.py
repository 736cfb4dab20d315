"""Targets, bindings, leases and reports."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _per_target() -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in ("org", "catalog")]


def upgrade() -> None:
    op.create_table(
        "provisa_targets",
        *_per_target(),
        sa.Column("provider", sa.Text, nullable=False),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("namespace", sa.Text, nullable=False),
        sa.Column("revision", sa.Text),
        sa.Column("exposure", sa.JSON),
        sa.UniqueConstraint("address", "namespace", name="provisa_targets_site"),
    )
    op.create_table(
        "provisa_bindings",
        *_per_target(),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("asset", sa.Text, nullable=False),
        sa.Column("remote_id", sa.Text),
        sa.Column("body", sa.JSON),
        sa.Column("links", sa.JSON, nullable=False),
    )
    op.create_table(
        "provisa_leases",
        *_per_target(),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
    op.create_table(
        "provisa_reports",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("org", sa.Text, nullable=False),
        sa.Column("catalog", sa.Text, nullable=False),
        sa.Column("run_id", sa.Text, nullable=False),
        sa.Column("ended_at", sa.Double, nullable=False),
        sa.Column("ok", sa.Boolean, nullable=False),
        sa.Column("document", sa.JSON, nullable=False),
    )
    op.create_index("provisa_reports_by_target", "provisa_reports", ["org", "catalog"])
    op.create_index("provisa_reports_by_run", "provisa_reports", ["run_id"])
