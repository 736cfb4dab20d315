"""Orgs, their entries, and the triggers that stamp an org at each write.

A stamp is never a counter, which would repeat itself after a backup is restored.
"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_SQLITE_TRIGGER = """
CREATE TRIGGER provisa_model_stamp_on_{event} AFTER {event} ON provisa_model_entries BEGIN
  UPDATE provisa_models SET stamp = hex(randomblob(16)) WHERE org IN ({orgs});
END"""
_SQLITE_EVENTS = {"insert": "NEW.org", "update": "OLD.org, NEW.org", "delete": "OLD.org"}

# The stamp is the same all through a transaction, so the org's row is written only once.
_POSTGRES = (
    """
    CREATE FUNCTION provisa_model_stamp() RETURNS trigger
    LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    DECLARE fresh text := txid_current() || '-' || extract(epoch FROM now());
    BEGIN
      UPDATE provisa_models SET stamp = fresh
      WHERE stamp <> fresh AND (TG_OP = 'TRUNCATE' OR org IN (OLD.org, NEW.org));
      RETURN NULL;
    END $$""",
    """
    CREATE TRIGGER provisa_model_stamp AFTER INSERT OR UPDATE OR DELETE ON provisa_model_entries
    FOR EACH ROW EXECUTE FUNCTION provisa_model_stamp()""",
    """
    CREATE TRIGGER provisa_model_stamp_all AFTER TRUNCATE ON provisa_model_entries
    EXECUTE FUNCTION provisa_model_stamp()""",
)


def upgrade() -> None:
    op.create_table(
        "provisa_models",
        sa.Column("org", sa.Text, primary_key=True),
        sa.Column("stamp", sa.Text, nullable=False, server_default=""),
        sa.Column("deleted_at", sa.DateTime(timezone=True)),
    )
    op.create_table(
        "provisa_model_entries",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("org", sa.Text, sa.ForeignKey("provisa_models.org"), nullable=False, index=True),
        sa.Column("section", sa.Text, nullable=False),
        sa.Column("position", sa.Integer),
        sa.Column("name", sa.Text),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("deleted_at", sa.DateTime(timezone=True)),
    )
    on_sqlite = [_SQLITE_TRIGGER.format(event=e, orgs=orgs) for e, orgs in _SQLITE_EVENTS.items()]
    for statement in on_sqlite if op.get_bind().dialect.name == "sqlite" else _POSTGRES:
        op.execute(statement)
