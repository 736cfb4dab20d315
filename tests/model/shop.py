"""A small model to vary, and ways to load it."""

import pytest
import yaml

from provisa_dagster.problems import BadInput
from provisa_dagster.sources.open import open_source

ORDERS = "erp.public.orders"


def column(name, visible_to=("*",), **keys):
    return {"name": name, "visible_to": list(visible_to), **keys}


def table(name, *columns, **keys):
    columns = list(columns or [column("id"), column("total")])
    identity = {"source_id": "erp", "schema": "public", "table": name, "domain_id": "sales"}
    return {**identity, "columns": columns, **keys}


def role(role_id, *domains, **keys):
    return {"id": role_id, "domain_access": list(domains), **keys}


def shop(**sections):
    return {
        "sources": [{"id": "erp", "type": "postgresql"}],
        "domains": [
            {"id": "sales", "steward": "clerk"},
            {"id": "web-shop", "parent_domain_id": "sales"},
            {"id": "finance"},
        ],
        "roles": [
            role("clerk", "sales"),
            role("senior", parent_role_id="clerk"),
            role("auditor", "finance"),
        ],
        "data_products": [{"id": "trade", "domain_id": "sales", "name": "Trade"}],
        "tables": [table("orders")],
        **sections,
    }


def as_yaml(data):
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True)


def load_text(text, name="model.yaml", **options):
    content = text if isinstance(text, bytes) else text.encode()
    return open_source(name, read=lambda _path: content, **options).load()


def load(**sections):
    return load_text(as_yaml(shop(**sections)))


def problems_in(text, name="model.yaml"):
    with pytest.raises(BadInput) as refusal:
        load_text(text, name)
    return refusal.value.problems


def problems(**sections):
    return problems_in(as_yaml(shop(**sections)))
