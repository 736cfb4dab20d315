import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from provisa_dagster.problems import BadInput
from provisa_dagster.store import schema
from provisa_dagster.store.migrate import VERSION_TABLE
from provisa_dagster.store.store import Store, StoreUnavailable


def test_the_migrations_make_the_declared_tables(store):
    for path in Path(schema.__file__).parent.glob("*/schema.py"):
        import_module(f"provisa_dagster.store.{path.parent.name}.schema")

    def differences(connection):
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        return compare_metadata(context, schema.metadata)

    assert store.run(differences) == []


def test_several_processes_can_be_the_first(store_url):
    program = f"from provisa_dagster.store.store import Store; Store.open({store_url!r}).close()"
    processes = [subprocess.Popen([sys.executable, "-c", program]) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]


def test_a_store_from_a_later_release_is_refused(store, store_url):
    statement = text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    store.run(lambda connection: connection.execute(statement))
    with pytest.raises(BadInput, match="newer"):
        Store.open(store_url)


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    file = tmp_path / "store.db"
    file.write_text("these are someone's notes, and not a database at all" * 20)
    with pytest.raises(StoreUnavailable, match=r"store\.db"):
        Store.open(f"sqlite:///{file}")
    assert file.read_text().startswith("these are")


@pytest.mark.parametrize("url", ["mysql://user:hunter2@127.0.0.1/db", "hunter2"])
def test_a_bad_url_is_refused_without_being_shown(url):
    with pytest.raises(BadInput) as refusal:
        Store.open(url)
    assert "hunter2" not in str(refusal.value)
