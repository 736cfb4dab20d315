"""The results of checks and profiles."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "provisa_check_results",
        *_key("id"),
        sa.Column("family", sa.Text, nullable=False),
        sa.Column("result", sa.JSON, nullable=False),
    )
    op.create_table(
        "provisa_profiles",
        *_key("table_name"),
        sa.Column("at_ms", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("counts", sa.JSON, nullable=False),
    )
    op.create_table(
        "provisa_profile_ranges",
        *_key("table_name", "column_name"),
        sa.Column("at_ms", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("minimum", sa.Double),
        sa.Column("maximum", sa.Double),
        sa.Column("mean", sa.Double),
    )


def _key(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in ("org", "connection", *names)]
