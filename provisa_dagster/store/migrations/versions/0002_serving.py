"""Outlines, change records with their deliveries, and signs of life."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "provisa_outlines",
        sa.Column("org", sa.Text, primary_key=True),
        sa.Column("revision", sa.Text),
        sa.Column("document", sa.JSON, nullable=False),
    )
    op.create_table(
        "provisa_changes",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("org", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("catalogs", sa.JSON, nullable=False),
        sa.Column("manual", sa.Boolean, nullable=False),
        sa.Column("mass_retire_revision", sa.Text),
        sa.Column("added_at", sa.Double, nullable=False),
        sa.Column("taken", sa.Boolean, nullable=False),
        sa.Column("refusal", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_index("provisa_changes_by_taken", "provisa_changes", ["taken"])
    op.create_table(
        "provisa_deliveries",
        sa.Column("change", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("catalog", sa.Text, primary_key=True),
        sa.Column("org", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", sa.Double),
        sa.Column("answered_by", sa.Text),
    )
    op.create_index("provisa_deliveries_by_due", "provisa_deliveries", ["due_at"])
    op.create_table(
        "provisa_pulses",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
    )
