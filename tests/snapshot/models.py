"""Small hand-written models: one source `db`, and by default one product in the domain `sales`."""

import json
from datetime import date

import yaml

from provisa_dagster.snapshot.document import snapshot_json

TODAY = date(2030, 6, 15)
MASK = {"type": "constant", "value": "xxx"}


def column(name, visible_to=("*",), **more):
    return {"name": name, "visible_to": list(visible_to), **more}


def hidden(name, **more):
    return column(name, ["boss"], **more)


def masked(name):
    return column(name, masks=[{"to": ["boss"]}, {"to": ["*"], "mask": MASK}])


def table(name, *columns, domain="sales", product=True, **more):
    return {
        "source_id": "db",
        "schema": "s",
        "table": name,
        "domain_id": domain,
        "columns": [column(each) if isinstance(each, str) else each for each in columns],
        **({"product_id": f"{domain}_data"} if product else {}),
        **more,
    }


def view(name, sql, *columns, **more):
    return table(name, *columns, view_sql=sql, **more)


def results(contract, source="soda", visible_to=("*",), **more):
    text = yaml.safe_dump(contract)
    columns = column("scan_id", visible_to)
    return table("scans", columns, product=False, source_id=source, dq_contract=text, **more)


def join(name, source, target, **more):
    (source_table, source_column), (target_table, target_column) = (
        end.split(".") for end in (source, target)
    )
    return {
        "id": name,
        "source_table_id": source_table,
        "source_column": source_column,
        "target_table_id": target_table,
        "target_column": target_column,
        "cardinality": "many-to-one",
        **more,
    }


def tagged(tag, name, column_name=None, **more):
    where = {"object_type": "table", "table_ref": f"db.s.{name}"}
    if column_name:
        where |= {"object_type": "column", "column_name": column_name}
    return {"tag_id": tag, **where, **more}


def row_rule(role="reader", **scope):
    return {"role_id": role, "filter": "1 = 2", "description": "Some rows.", **scope}


def role(name, *domains, **more):
    return {"id": name, "domain_access": domains, "capabilities": [], "description": name, **more}


def model_text(*tables, **more):
    domains = ("sales", "retail", "people")
    return json.dumps(
        {
            "sources": [
                {"id": "db", "type": "postgresql"},
                {"id": "soda", "type": "soda"},
                {"id": "gx", "type": "great_expectations"},
            ],
            "domains": [
                {"id": "sales", "steward": "boss"},
                {"id": "retail", "parent_domain_id": "sales"},
                {"id": "people"},
            ],
            "roles": [role("reader", "*"), role("boss", "*"), role("clerk", "retail")],
            "data_products": [{"id": f"{d}_data", "domain_id": d, "name": d} for d in domains],
            "tables": tables,
            **more,
        }
    )


def printed(scoped):
    """All that leaves the builder for anyone but the engine."""
    return snapshot_json(scoped.snapshot, scoped.warnings).decode()


def columns_of(scoped, name):
    return {each.name: each for each in scoped.snapshot.table_named[f"db.s.{name}"].columns}
