import json

import pytest
import yaml
from jsonschema import Draft201909Validator

from provisa_dagster.standards.odcs import contract_document
from provisa_dagster.standards.odps import product_document
from provisa_dagster.standards.yaml_text import yaml_text


@pytest.fixture(scope="session")
def assert_valid(shared):
    """Checks every document of a snapshot against its official schema, as re-read from its text."""
    formats = Draft201909Validator.FORMAT_CHECKER
    assert not formats.conforms("not a uri", "uri"), "jsonschema's format extras are missing"
    odps, odcs = (
        Draft201909Validator(json.loads(shared(name).read_bytes()), format_checker=formats)
        for name in (
            "schemas/odps/odps-json-schema-v1.0.0.json",
            "schemas/odcs/odcs-json-schema-v3.1.0.json",
        )
    )

    def reread(document, validator):
        read = yaml.load(yaml_text(document), yaml.CSafeLoader)
        assert read == document
        validator.validate(read)
        return read

    def check(snapshot):
        assert snapshot.products
        for product in snapshot.products:
            ports = reread(product_document(snapshot, product), odps)["outputPorts"]
            contracts = [
                reread(contract_document(snapshot, product, snapshot.table_named[name]), odcs)
                for name in product.members
            ]
            named = [(port["contractId"], port["version"]) for port in ports]
            assert named == [(contract["id"], contract["version"]) for contract in contracts]
            assert len(set(named)) == len(named)

    return check
