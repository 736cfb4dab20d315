"""The command that runs this suite against a server that the user names."""

import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.conformance.named import UnusableSettings, named_settings
from tests.servers.harness import ROLE, harness_of
from tests.servers.view import Place


def saved(folder, settings):
    file = folder / "settings.yaml"
    file.write_text(settings if isinstance(settings, str) else json.dumps(settings))
    return file


def test_it_publishes_to_the_named_server_and_leaves_nothing_live(tmp_path):
    harness = harness_of("openlineage")
    with harness.fake() as fake:
        command = [
            "-m",
            "tests.conformance",
            saved(tmp_path, fake.settings()),
            "-k",
            "served_table",
        ]
        run = subprocess.run(
            [sys.executable, *command],
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
        )
        assert "1 passed" in run.stdout, run.stdout + run.stderr
        (org,) = set(re.findall(r"conformance[0-9a-f]{8}", fake.received_text()))
        with closing(harness.view(Place(fake.settings(), org))) as view:
            assert fake.writes
            assert view.tables() == []


def test_it_never_works_among_the_users_own_assets(tmp_path):
    catalog = {"id": "out", "provider": "files", "path": "out", "domains": ["hr"]}
    target = {"catalog": "out", "role": "analyst", "adopt": True, "attach": {}}
    theirs = {
        "catalogs": [{**catalog, "namespace": "prod"}],
        "metadata_export": {"targets": [target]},
    }
    settings = named_settings(saved(tmp_path, theirs))
    assert settings["catalogs"] == [{**catalog, "path": str(tmp_path / "out"), "domains": ["*"]}]
    assert settings["metadata_export"]["targets"] == [{"catalog": "out", "role": ROLE}]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("token: [hunter2", "not YAML"),
        ("tables: []", "needs a `catalogs` list"),
        ("catalogs: [{id: a}, {id: b}]", "--catalog: a, b"),
        ("catalogs: [{id: a, provider: marquez}]", "must be one of"),
        (
            "catalogs: [{id: a, provider: files, path: '${NOT_SET_HERE}'}]",
            "NOT_SET_HERE",
        ),
    ],
)
def test_an_unusable_file_is_refused_with_the_reason(tmp_path, text, told):
    with pytest.raises(UnusableSettings, match=told) as refusal:
        named_settings(saved(tmp_path, text))
    assert "hunter2" not in str(refusal.value)
