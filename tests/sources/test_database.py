import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.sources.database.editing import edit_model
from provisa_dagster.sources.open import open_source
from provisa_dagster.store.store import Store
from tests.cli.conftest import SavedShop, cli  # noqa: F401
from tests.conformance.shop import CUSTOMERS, MARKER, ORDERS, STORES, Shop, column
from tests.servers.harness import settings_for
from tests.serving.server import eventually, save
from tests.sources.homes import ORG, home_of
from tests.store.conftest import postgres  # noqa: F401

ENTRIES = "provisa_model_entries"


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.live)])
def database(request, tmp_path):
    with home_of(request.param, request, tmp_path) as home:
        yield home


def load(database, org=ORG):
    return open_source(database.location, org=org).load()


def counts(written):
    return written.added, written.changed, written.removed


def test_an_import_touches_only_what_differs(database):
    shop = Shop()
    first = database.imported(shop)
    again = database.imported(shop)
    assert (counts(again), again.revision) == ((0, 0, 0), first.revision)
    shop.table(ORDERS)["description"] = "Edited."
    shop["tables"].remove(shop.table(STORES))
    del shop["tag_assignments"][0]
    returns = shop.add_table("returns")
    shop["tables"].reverse()
    written = database.imported(shop)
    assert counts(written) == (1, 1, 2) and written.revision == load(database).revision
    assert next(iter(load(database).tables)) == returns and STORES not in load(database).tables
    kept = database.sql(f"SELECT deleted_at FROM {ENTRIES} WHERE name = '{STORES}'")
    assert [row.deleted_at is not None for row in kept] == [True]


def test_a_list_can_become_empty_and_fill_again(database):
    shop = Shop()
    rules = shop["rls_rules"]
    for shop["rls_rules"] in (rules, [], rules, []):
        database.imported(shop)
        assert len(load(database).row_rules) == len(shop["rls_rules"])


def test_orgs_share_a_database_and_nothing_else(database):
    shop, rival = Shop(), Shop()
    secret = rival.add_table("plans")
    database.imported(shop)
    assert load(database, None).org == ORG
    revision = load(database).revision
    database.imported(rival, "rival")
    assert secret in load(database, "rival").tables and secret not in load(database).tables
    assert load(database).revision == revision
    with pytest.raises(BadInput, match=r"several orgs: acme, rival\. Choose one with --org"):
        load(database, None)
    source = open_source(database.location, org="rival")
    before = source.load().revision
    database.sql("UPDATE provisa_models SET deleted_at = CURRENT_TIMESTAMP WHERE org = 'rival'")
    assert source.revision() != before and load(database, None).org == ORG
    with pytest.raises(BadInput, match="no model of the org 'rival'"):
        source.load()
    database.imported(rival, "rival")
    assert secret in source.load().tables


def test_a_write_by_any_client_moves_the_revision(database):
    database.imported(Shop())
    source = open_source(database.location, org=ORG)
    seen = [source.load().revision]
    new = """'acme', 'domains', 9, '{"id": "legal"}'"""
    for statement, holds in {
        f"INSERT INTO {ENTRIES} (org, section, position, body) VALUES ({new})": (
            lambda model: "legal" in model.domains
        ),
        f"UPDATE {ENTRIES} SET deleted_at = CURRENT_TIMESTAMP WHERE position = 9": (
            lambda model: "legal" not in model.domains
        ),
        f"DELETE FROM {ENTRIES} WHERE section = 'rls_rules'": lambda model: not model.row_rules,
    }.items():
        database.sql(statement)
        assert source.revision() not in seen and holds(source.load())
        seen.append(source.revision())


def test_a_broken_row_is_named_and_an_import_mends_it(database):
    database.imported(Shop())
    rule = "section = 'rls_rules' AND deleted_at IS NULL"
    for change in (f"""body = '{{"filter": "{MARKER}'""", "body = 'null'", "position = NULL"):
        ((row,),) = database.sql(f"UPDATE {ENTRIES} SET {change} WHERE {rule} RETURNING id")
        with pytest.raises(BadInput, match=r"\(row \d+\): rls_rules") as refusal:
            load(database)
        assert f"(row {row})" in str(refusal.value) and MARKER not in str(refusal.value)
        database.imported(Shop())
        assert len(load(database).row_rules) == 1


def test_an_invalid_or_interrupted_write_leaves_all_as_it_was(database):
    revision = database.imported(shop := Shop()).revision

    def interrupted(data):
        data["tables"].clear()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        edit_model(database.location, ORG, interrupted)
    with pytest.raises(BadInput, match="Unknown source"):
        edit_model(database.location, ORG, lambda data: data["sources"].clear())
    shop["domains"] = []
    with pytest.raises(BadInput, match="Unknown domain"):
        database.imported(shop)
    database.sql(f"CREATE UNIQUE INDEX one_each ON {ENTRIES} (section, name)")
    shop = Shop()
    shop.table(ORDERS)["description"] = "Written before the insert that fails."
    shop["functions"] = [{"name": "twice"}, {"name": "twice"}]
    with pytest.raises(OutOfReach, match=r"(?i)unique"):
        database.imported(shop)
    assert load(database).revision == revision
    assert load(database).tables[ORDERS].description == "One row for each sale."


def test_edits_at_once_all_land_and_a_reader_sees_only_whole_ones(database):
    database.imported(Shop())
    done = threading.Event()

    def add(number):
        def change(data):
            for table in data["tables"][:2]:
                table["columns"].append(column(f"extra_{number}", is_primary_key=False))

        return edit_model(database.location, ORG, change)

    def extras(model, table):
        return [each.name for each in model.tables[table].columns if "extra" in each.name]

    def read():
        while not done.wait(0.005):
            model = load(database)
            assert extras(model, CUSTOMERS) == extras(model, ORDERS)

    with ThreadPoolExecutor(5) as pool:
        reader = pool.submit(read)
        try:
            assert {counts(each) for each in pool.map(add, range(8))} == {(0, 2, 0)}
        finally:
            done.set()
        reader.result()
    assert len(extras(load(database), ORDERS)) == 8


def test_first_imports_at_once_migrate_once_beside_the_store(database):
    Store.open(database.location).close()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda org: database.imported(Shop(), org), "abc"))
    Store.open(database.location).close()
    assert [len(load(database, org).tables) for org in "abc"] == [4, 4, 4]
    database.sql("UPDATE provisa_models_alembic_version SET version_num = '9999'")
    for use in (lambda: load(database, "a"), lambda: database.imported(Shop())):
        with pytest.raises(BadInput, match="newer provisa-dagster"):
            use()


def test_reading_creates_nothing(database, tmp_path):
    with pytest.raises(BadInput, match="model import"):
        load(database)
    assert not list(tmp_path.iterdir())


def test_import_leaves_secrets_out_and_says_what_will_read_differently(cli, database, monkeypatch):  # noqa: F811
    monkeypatch.setenv("TEAM", "sales")
    shop = SavedShop()
    shop["sources"][0]["password"] = "hunter2-literal"
    shop.table(STORES)["description"] = "Of ${env:TEAM}."
    shop.save()
    save(settings := Path("s.json"), settings_for("files", path="/srv/out"))
    done = cli(
        "model", "import", "shop.json", "--settings", str(settings), "--to", database.location
    )
    assert done.status == 0 and done.out.startswith("ok: org default in ")
    for warning in ("sources[0].password", "$TEAM", "catalogs[0].path: it will not publish"):
        assert f"warning: {warning}" in done.err
    stored = "".join(body for (body,) in database.sql(f"SELECT body FROM {ENTRIES}"))
    assert "hunter2" not in stored + done.err and "Of ${env:TEAM}." in stored


@pytest.mark.live
def test_postgres_keeps_no_connection_and_an_outage_is_no_empty_model(request, postgres):  # noqa: F811
    with home_of("postgres", request, None) as database:
        database.imported(Shop())
        source = open_source(database.location)
        model = source.load()
        connections = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
        eventually(lambda: len(database.sql(connections)) == 1, "only this one", seconds=20)
        postgres.stop()
        try:
            for use in (source.load, source.revision):
                with pytest.raises(OutOfReach, match="cannot use the model database"):
                    use()
        finally:
            postgres.start()
        assert source.load() is model
        database.sql("CREATE ROLE reader LOGIN")
        database.sql("GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader")
        assert open_source(database.location.replace("provisa@", "reader@")).load().tables
        database.sql(f"TRUNCATE {ENTRIES}")
        with pytest.raises(BadInput, match="required"):
            source.load()
