"""What rules keep out of each target's shares."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("provisa_targets", sa.Column("unshared", sa.JSON))
