"""Quality results, what became of each in each catalog, and health."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "provisa_quality_results",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("org", sa.Text, nullable=False),
        sa.Column("check_id", sa.Text, nullable=False),
        sa.Column("at_ms", sa.BigInteger, nullable=False),
        sa.Column("table", sa.Text, nullable=False),
        sa.Column("column", sa.Text),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("dimension", sa.Text),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("metric_value", sa.Double),
        sa.Column("link", sa.Text),
        sa.Column("received_at", sa.Double, nullable=False),
        sa.UniqueConstraint("org", "check_id", "at_ms", name="provisa_quality_results_run"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "provisa_quality_receipts",
        sa.Column("org", sa.Text, primary_key=True),
        sa.Column("catalog", sa.Text, primary_key=True),
        sa.Column("result", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("fate", sa.Text, nullable=False),
        sa.Column("assertion", sa.Text),
        sa.Column("message", sa.Text, nullable=False),
    )
    op.create_table(
        "provisa_health",
        sa.Column("org", sa.Text, primary_key=True),
        sa.Column("catalog", sa.Text, primary_key=True),
        sa.Column("activity", sa.Text, primary_key=True),
        sa.Column("last_attempt", sa.Double, nullable=False),
        sa.Column("last_success", sa.Double),
        sa.Column("failing_since", sa.Double),
        sa.Column("error", sa.Text),
        sa.Column("unmatched", sa.Integer),
        sa.Column("announced", sa.Boolean, nullable=False),
    )
