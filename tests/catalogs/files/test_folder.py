import errno
import json
import os
import re
import stat
import unicodedata

import pytest

from provisa_dagster.catalogs.files.provider import FilesProvider, FilesSettings
from provisa_dagster.catalogs.protocol import Status
from provisa_dagster.catalogs.settings import Destination, TargetSettings
from provisa_dagster.transport.failures import Unavailable
from tests.servers.files.folder import files_in
from tests.standards.snapshots import AWKWARD, snapshot, table

ORDERS = "data-products/sales/contracts/db.public.orders.yaml"
PRODUCT = "data-products/sales/odps.yaml"
ONE = snapshot(table())
EDITED = snapshot(table(description="Edited"))
as_ordinary_user = pytest.mark.skipif(
    not hasattr(os, "geteuid") or os.geteuid() == 0, reason="needs file permissions to apply"
)


class Folder:
    """Drives the provider with no store, so that it goes by the marks alone."""

    def __init__(self, path, org="shop", namespace="shop", adopt=False):
        catalog = FilesSettings(
            id="f", provider="files", domains=["*"], path=path, namespace=namespace
        )
        target = TargetSettings(catalog="f", adopt=adopt)
        self.provider = FilesProvider(Destination(org, catalog, target))
        self.path = path / "shop"

    def ask(self, method, *arguments, **options):
        with self.provider.connect() as client:
            answer = getattr(client, method)(*arguments, **options)
            return answer if method == "check" else list(answer)

    def publish(self, made):
        """Returns the outcomes that are failures, by key."""
        items = list(self.provider.items(made))
        outcomes = self.ask("write", items, {})
        keys = {item.key for item in items}
        stale = [binding for binding in self.ask("owned") if binding.key not in keys]
        outcomes += self.ask("retire", stale, withheld=False)
        return {each.key: each for each in outcomes if each.status is not Status.DONE}

    def put(self, name, content):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "out")


def test_writes_the_snapshot_and_each_document(folder):
    assert not folder.publish(ONE)
    files = files_in(folder.path)
    assert set(files) == {"snapshot.json", PRODUCT, ORDERS}
    assert json.loads(files["snapshot.json"])["tables"][0]["name"] == "db.public.orders"


def test_the_bytes_do_not_depend_on_where_or_after_what(folder, tmp_path):
    other = Folder(tmp_path / "other")
    other.publish(snapshot(table("returns", product="after-sales"), table(description="Old")))
    other.publish(ONE)
    folder.publish(ONE)
    assert files_in(other.path) == files_in(folder.path)
    assert not (other.path / "data-products/after-sales").exists()


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_an_equal_file_is_untouched_and_stays_ours(folder, line_end):
    folder.publish(ONE)
    for name, content in files_in(folder.path).items():
        folder.put(name, content.replace(b"\n", line_end))
        os.utime(folder.path / name, (1, 1))
    assert not folder.publish(ONE)
    assert {(folder.path / name).stat().st_mtime for name in files_in(folder.path)} == {1}
    assert not folder.publish(snapshot())
    assert list(files_in(folder.path)) == ["snapshot.json"]


def test_a_reformatted_snapshot_is_still_ours(folder):
    folder.publish(snapshot(table()))
    before = files_in(folder.path)
    folder.put("snapshot.json", json.dumps(json.loads(before["snapshot.json"])).encode())
    assert not folder.publish(ONE)
    assert files_in(folder.path) == before


def test_a_new_file_has_ordinary_permissions_and_an_old_one_keeps_its_own(folder, tmp_path):
    (tmp_path / "ordinary").touch()
    folder.publish(ONE)
    assert (folder.path / ORDERS).stat().st_mode == (tmp_path / "ordinary").stat().st_mode
    (folder.path / ORDERS).chmod(0o600)
    folder.publish(EDITED)
    assert stat.S_IMODE((folder.path / ORDERS).stat().st_mode) == 0o600


def test_other_files_and_copies_of_ours_stay(folder):
    folder.publish(ONE)
    theirs = {
        "README.md": b"Ours",
        "data-products/index.html": b"<p>",
        "data-products/sales/contracts/by-hand.yaml": b"\xff\xfe",
        "data-products/sales/contracts/copy.yaml": (folder.path / ORDERS).read_bytes(),
    }
    for name, content in theirs.items():
        folder.put(name, content)
    folder.ask("retire", folder.ask("owned"), withheld=False)
    assert files_in(folder.path) == theirs


def test_retiring_everything_leaves_only_the_path_itself(folder):
    folder.publish(ONE)
    owned = folder.ask("owned")
    for _ in range(2):
        assert {each.status for each in folder.ask("retire", owned, withheld=True)} == {Status.DONE}
        assert list(folder.path.parent.iterdir()) == []


def test_an_unmarked_file_is_refused_unless_adopted(folder):
    folder.put(ORDERS, b"theirs")
    assert {key: each.status for key, each in folder.publish(ONE).items()} == {
        ORDERS: Status.NOT_OURS
    }
    assert files_in(folder.path)[ORDERS] == b"theirs"
    assert not Folder(folder.path.parent, adopt=True).publish(ONE)
    assert not folder.publish(EDITED)
    assert b"Edited" in files_in(folder.path)[ORDERS]


def test_a_file_that_lost_its_mark_is_not_removed(folder):
    folder.publish(ONE)
    owned = folder.ask("owned")
    folder.put(ORDERS, b"theirs now")
    folder.ask("retire", owned, withheld=True)
    assert files_in(folder.path) == {ORDERS: b"theirs now"}


def test_another_org_in_the_same_namespace_changes_nothing(folder):
    folder.publish(ONE)
    before = files_in(folder.path)
    assert list(Folder(folder.path.parent, org="shop2").publish(snapshot())) == ["snapshot.json"]
    assert files_in(folder.path) == before


@pytest.mark.parametrize("link", ["", "data-products", "data-products/sales/contracts", ORDERS])
def test_a_link_is_never_followed(folder, tmp_path, link):
    folder.publish(ONE)
    owned, outside = folder.ask("owned"), tmp_path / "outside"
    outside.mkdir()
    (folder.path / link).rename(outside / "moved")
    (folder.path / link).symlink_to(outside / "moved")
    before = files_in(outside)
    assert ORDERS in folder.publish(EDITED)
    assert ORDERS not in [binding.key for binding in folder.ask("owned")]
    folder.ask("retire", owned, withheld=True)
    Folder(folder.path.parent, adopt=True).publish(EDITED)
    assert files_in(outside) == before


def test_every_name_gets_a_portable_file_of_its_own_and_is_found_again(folder, tmp_path):
    tables = [table(name) for name in AWKWARD]
    tables += [table(f"t{number}", product=name) for number, name in enumerate(AWKWARD)]
    made = snapshot(*tables)
    assert not folder.publish(made)
    names = list(files_in(folder.path))
    assert len(names) == len(files_in(tmp_path)) == 1 + len(tables) + len(made.products)
    assert len({unicodedata.normalize("NFC", name).casefold() for name in names}) == len(names)
    for part in {part for name in names for part in name.split("/")}:
        assert not re.search(r'[\x00-\x1f<>:"\\|?*]|[. ]$|^(con|aux)(\.|$)', part, re.I)
    assert {(each.key, each.asset) for each in folder.ask("owned")} == {
        (item.key, item.asset) for item in folder.provider.items(made)
    }
    assert "data-products/Größe/odps.yaml" in names
    folder.publish(snapshot())
    assert [path.name for path in folder.path.iterdir()] == ["snapshot.json"]


def test_an_org_id_cannot_lead_out_of_the_path(tmp_path):
    assert not Folder(tmp_path / "out", org="..", namespace=None).publish(ONE)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_full_disk_leaves_the_old_files_whole(folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    folder.publish(ONE)
    before = files_in(folder.path)
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in folder.publish(EDITED)[ORDERS].message
    assert files_in(folder.path) == before


@pytest.mark.parametrize("next_snapshot", [ONE, snapshot()])
def test_the_draft_of_a_killed_publish_is_cleared(folder, next_snapshot):
    folder.publish(ONE)
    folder.put("data-products/sales/.odps.yaml.provisa-draft", b"half")
    folder.publish(next_snapshot)
    assert b"half" not in files_in(folder.path).values()


def test_check_creates_nothing(folder, tmp_path):
    assert folder.ask("check").ok
    assert folder.ask("owned") == []
    assert list(tmp_path.iterdir()) == []


def test_check_names_a_file_in_the_way(folder):
    folder.path.parent.touch()
    health = folder.ask("check")
    assert not health.ok
    assert f"{folder.path.parent} is a file" in health.message


@as_ordinary_user
def test_check_names_a_folder_that_cannot_be_written(folder):
    folder.path.parent.mkdir(mode=0o500)
    assert f"{folder.path.parent} is not writable" in folder.ask("check").message


@as_ordinary_user
def test_an_unreadable_folder_is_not_an_empty_one(folder):
    folder.publish(ONE)
    (folder.path / "data-products").chmod(0)
    with pytest.raises(Unavailable, match="Permission denied"):
        folder.ask("owned")
    (folder.path / "data-products").chmod(0o700)
