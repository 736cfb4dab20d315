"""A store at any earlier version opens with all that it held."""

from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import JSON, MetaData, create_engine, select

from provisa_dagster.store import migrations
from provisa_dagster.store.location import with_driver
from provisa_dagster.store.migrate import VERSION_TABLE
from provisa_dagster.store.store import Store

FOLDER = Path(migrations.__file__).parent
VERSIONS = sorted(path.name[:4] for path in FOLDER.glob("versions/[0-9]*.py"))
SAMPLES = {str: "été", int: 7, float: 0.5, bool: True, bytes: b"\x00\xff"}


def sample(column):
    return {"kept": [1]} if isinstance(column.type, JSON) else SAMPLES[column.type.python_type]


def filled_at(version, url):
    """Gives each table of that version one row, and returns the rows by table."""
    engine, metadata = create_engine(with_driver(url)), MetaData()
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        command.upgrade(config, version)
        metadata.reflect(connection, only=lambda name, _: name != VERSION_TABLE)
        rows = {
            table: {column.name: sample(column) for column in table.columns}
            for table in metadata.sorted_tables
        }
        for table, row in rows.items():
            connection.execute(table.insert(), row)
    engine.dispose()
    return rows


@pytest.mark.parametrize("version", VERSIONS[:-1])
def test_every_row_outlasts_the_upgrade(store_url, version):
    rows = filled_at(version, store_url)

    def held(connection):
        return {table: connection.execute(select(table)).mappings().one() for table in rows}

    with Store.open(store_url) as store:
        assert rows
        assert store.run(held) == rows
        latest = store.run(lambda db: db.exec_driver_sql(f"SELECT * FROM {VERSION_TABLE}").scalar())
    assert latest == VERSIONS[-1]
