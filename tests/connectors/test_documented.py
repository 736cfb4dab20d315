"""The connections that the manual shows."""

import re
from pathlib import Path

import pytest
import yaml

from provisa_dagster.connectors.registry import CONNECTOR_NAMES
from provisa_dagster.orgs.effective import load_org
from provisa_dagster.problems import BadInput
from tests.conformance.shop import Shop
from tests.publishing import Publisher
from tests.servers.purview.entra import CLIENT, TENANT

MANUAL = (Path(__file__).parents[2] / "docs/connections.md").read_text()


@pytest.fixture
def org(tmp_path, monkeypatch):
    for name, value in {
        "TENANT_ID": TENANT,
        "CLIENT_ID": CLIENT,
        "CLIENT_SECRET": "s3cr3t",
    }.items():
        monkeypatch.setenv(name, value)
    blocks = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    entries = [entry for block in blocks for entry in yaml.safe_load(block)["connections"]]
    return Publisher(tmp_path, Shop(), {"connections": entries[::-1]})


def test_every_kind_is_shown_and_a_principal_is_shared(org):
    connections = load_org(org.org()).settings.connections
    assert {each.settings.kind for each in connections.values()} == set(CONNECTOR_NAMES)
    assert connections["release"].settings.entra_client_secret.reveal() == "s3cr3t"


@pytest.mark.parametrize("owner", ["local", "shop", "archive", "nobody"])
def test_only_a_principal_of_its_own_can_be_shared(org, owner):
    entry = {"id": "z", "kind": "delta", "account": "other", "principal_of": owner}
    org.settings["connections"].append(entry)
    with pytest.raises(BadInput, match="`principal_of` must name a connection"):
        load_org(org.org())
