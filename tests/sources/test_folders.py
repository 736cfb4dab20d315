"""Folders of shards, ordered lists and SQL files."""

import os
from pathlib import Path

import pytest

from provisa_dagster.model.build import build_model
from provisa_dagster.model.document import Document
from provisa_dagster.orgs.listing import read_orgs
from provisa_dagster.problems import BadInput, Place
from provisa_dagster.sources.file import tree
from provisa_dagster.sources.file.saving import save
from provisa_dagster.sources.open import open_source
from tests.model.shop import column, shop, table

SQL = "SELECT id FROM orders\n"


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("model/base.yaml", shop())


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        save(content, Path(name))
    else:
        Path(name).write_bytes(content.encode())


def shard(name, *tables):
    write(name, {"tables": [table(each) for each in tables]})


def view(name, file):
    return table(name, column("id"), view_sql_file=file)


def names(location):
    return [each.table for each in open_source(location).load().tables.values()]


def test_a_folder_is_read_in_sorted_order_whatever_the_formats():
    shard("model/z.json", "z")
    shard("model/sales/b.xlsx", "b")
    shard("model/sales/a.YML", "a")
    shard("model/10.yaml", "ten")
    assert names("model") == ["ten", "orders", "a", "b", "z"]


def test_lock_hidden_and_other_files_are_no_part_of_a_folder():
    before = open_source("model").revision()
    for name in (
        *("~$sales.xlsx", ".~lock.sales.xlsx#", "._base.yaml", ".git/a.json", "base.yaml~"),
        *("__MACOSX/a.yaml", "README.md", "base.yaml.bak", "provisa.schema.json"),
    ):
        write(f"model/{name}", "tables: [")
    assert names("model") == ["orders"]
    assert open_source("model").revision() == before


def test_links_are_followed_once_and_a_file_both_found_and_included_is_read_once():
    shard("elsewhere/a.yaml", "a")
    Path("model/linked").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../model")
    write("model/root.yaml", "includes: [base.yaml, ../elsewhere/a.yaml]")
    assert names("model") == ["orders", "a"]


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.yaml", "", "a.yaml:1: The file is empty"),
        ("a.yaml", "- table: a", "a.yaml:1: The file's top level is not a mapping"),
        ("a.yaml", "role_id: clerk\nfilter: x", "a.yaml:1: This is an entry with no section"),
        ("a.ods", "x", "a.ods: This is not an .xlsx workbook"),
        ("a.yaml", "\nsources: [{id: erp, type: x}]", "base.yaml:2: .*also at model/a.yaml:2"),
    ],
)
def test_a_shard_that_cannot_be_used_stops_the_load(name, content, says):
    write(f"model/{name}", content)
    with pytest.raises(BadInput, match=f"model/{says}"):
        names("model")


def test_a_broken_link_and_an_empty_folder_are_errors_and_not_fewer_tables():
    Path("model/gone.yaml").symlink_to("nowhere.yaml")
    with pytest.raises(BadInput, match=r"Cannot read model/gone\.yaml"):
        names("model")
    Path("empty").mkdir()
    with pytest.raises(BadInput, match="holds no YAML, JSON or Excel file"):
        names(f"model/base.yaml{os.pathsep}empty")


def test_a_list_is_read_in_its_own_order_also_from_an_orgs_file(tmp_path):
    shard("z.xlsx", "z")
    shard("a.json", "a")
    listed = os.pathsep.join(["z.xlsx", str(tmp_path / "model"), "a.json"])
    assert names(listed) == ["z", "orders", "a"]
    write("orgs/orgs.yaml", f"orgs: [{{id: shop, model: '../model{os.pathsep}../a.json'}}]")
    assert names(read_orgs(Path("orgs/orgs.yaml"))["shop"].model) == ["orders", "a"]
    with pytest.raises(BadInput, match=r"Cannot read gone\.yaml"):
        names(f"model{os.pathsep}gone.yaml")


def test_a_name_with_the_separator_in_it_is_one_file():
    write(name := f"at 10{os.pathsep}30.yaml", shop())
    assert names(name) == ["orders"]


@pytest.mark.parametrize("suffix", ["yaml", "xlsx"])
def test_the_revision_follows_shards_and_sql_files_and_parses_nothing_while_they_rest(
    suffix, monkeypatch
):
    source = open_source("model")
    revisions = [source.revision()]
    for change in (
        lambda: write(f"model/views.{suffix}", {"tables": [view("v", "v.sql")]}),
        lambda: write("model/v.sql", "SELECT 1 AS id"),
        lambda: write("model/v.sql", SQL),
        lambda: shard("model/more.json", "more"),
        lambda: Path("model/more.json").rename("model/other.json"),
    ):
        change()
        revisions.append(source.revision())
        assert open_source("model").revision() == revisions[-1]
    assert len(set(revisions)) == 6
    loaded = source.load()
    assert (loaded.revision, loaded.tables["erp.public.v"].view_sql) == (revisions[-1], SQL)
    monkeypatch.delattr(tree, "parse_file")
    assert source.load() is loaded


def test_sql_comes_from_the_first_base_that_has_it():
    own = {"id": "w", "domain_id": "sales", "columns": [column("id")], "view_sql_file": "a/w.sql"}
    write("model/conf/paths.yaml", {"sql_base_path": ["../../sql", "../../shared"]})
    write("model/views.yaml", {"tables": [view("v", "v.sql")], "views": [own]})
    write("sql/v.sql", "\ufeff" + SQL.replace("\n", "\r\n"))
    write("shared/v.sql", "SELECT 2")
    write("shared/a/w.sql", "SELECT 3")
    source = open_source("model")
    assert [each.view_sql for each in source.load().tables.values()] == [None, SQL, "SELECT 3"]
    assert "sql_base_path" not in source.document().data
    assert "view_sql_file" not in source.document().data["views"][0]


@pytest.mark.parametrize(
    ("name", "says"),
    [
        *[(each, "leads outside sql") for each in ("../private.sql", "link.sql", "up/private.sql")],
        ("{here}/private.sql", "leads outside sql"),
        ("../sql-old/v.sql", "leads outside sql"),
        ("gone.sql", "no such file under sql"),
        ("empty.sql", "is empty"),
        (".", "Is a directory"),
        ("", "Must be the path"),
    ],
)
def test_a_view_cannot_reach_outside_the_base(name, says, tmp_path):
    for each in ("private.sql", "sql-old/v.sql"):
        write(each, SQL)
    write("sql/empty.sql", "\n")
    Path("sql/link.sql").symlink_to("../private.sql")
    Path("sql/up").symlink_to("..")
    named = view("v", name.format(here=tmp_path))
    write("model/views.yaml", {"sql_base_path": "../sql", "tables": [named]})
    with pytest.raises(BadInput, match=rf"views.yaml:\d+: tables\[0\].view_sql_file: .*{says}"):
        names("model")


def test_a_view_has_its_sql_in_one_place_and_only_files_name_files():
    write("model/v.sql", SQL)
    write("model/views.yaml", {"tables": [view("v", "v.sql") | {"view_sql": SQL}]})
    with pytest.raises(BadInput, match="view_sql or view_sql_file"):
        names("model")
    stored = Document.of(shop(tables=[view("v", "model/v.sql")]), Place("a database"))
    with pytest.raises(BadInput, match="Only a model kept in files"):
        build_model(stored)
