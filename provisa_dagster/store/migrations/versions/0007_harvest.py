"""Extractions and the inventory."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "provisa_harvest_snapshots",
        sa.Column("org", sa.Text, primary_key=True),
        sa.Column("connection", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("taken_at", sa.Double, nullable=False),
        sa.Column("name", sa.Text),
        sa.Column("run_id", sa.Text),
        sa.Column("counts", sa.JSON, nullable=False),
        sa.Column("extraction", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "provisa_harvest_inventory",
        sa.Column("org", sa.Text, primary_key=True),
        sa.Column("connection", sa.Text, primary_key=True),
        sa.Column("database", sa.Text, primary_key=True),
        sa.Column("schema", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("history", sa.JSON, nullable=False),
    )
