"""Addresses and credentials."""

import subprocess
import sys

from provisa_dagster.catalogs.protocol import Reach
from tests.servers.atlas import model


def health_with(trial, **settings):
    trial.configure(retries=0, **settings)
    (health,) = trial.check().values()
    return health


def test_the_endpoint_may_end_in_the_api_path(faked):
    assert health_with(faked, endpoint=f"{faked.fake.url}/api/atlas/v2/").ok


def test_a_wrong_password_or_a_bearer_token_is_refused(atlas):
    assert health_with(atlas, auth_mode="bearer").reach is Reach.UNAUTHORIZED
    assert health_with(atlas, auth_mode="basic", token="not-it").reach is Reach.UNAUTHORIZED


def test_a_bearer_token_works_where_atlas_takes_one(faked):
    takes_basic = faked.fake.is_authorized
    bearer = f"Bearer {faked.fake.secret}"
    faked.fake.is_authorized = lambda r: r.headers["Authorization"] == bearer or takes_basic(r)
    assert health_with(faked, auth_mode="bearer").ok


def test_a_wrong_path_is_not_taken_for_an_empty_catalog(atlas):
    endpoint = atlas.settings["catalogs"][0]["endpoint"]
    assert health_with(atlas, endpoint=f"{endpoint}/elsewhere").reach is Reach.UNREACHABLE


def test_an_atlas_without_the_rdbms_model_is_told_as_such(faked, monkeypatch):
    monkeypatch.delitem(model.ATTRIBUTES, "rdbms_table")
    assert "2000-RDBMS" in health_with(faked).message


def test_importing_the_provider_does_not_import_httpx():
    script = "import sys, provisa_dagster.catalogs.atlas.provider; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
