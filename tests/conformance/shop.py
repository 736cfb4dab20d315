"""The small model that most cases publish, and ways to edit it."""

from tests.servers.harness import ROLE

MARKER = "canary"
ROLES = frozenset({ROLE, "analyst", "steward", "support_agent"})

CUSTOMERS = "shop-db.public.customers"
ORDERS = "shop-db.public.orders"
STORES = "shop-db.public.stores"
"""No relationship or view touches it, and it is alone in its product."""
TOTALS = "__derived__.views.order_totals"


def column(name, data_type="varchar", description=None, **more):
    description = description or f"The {name} of the record."
    stated = {"name": name, "data_type": data_type, "description": description}
    return {**stated, "visible_to": ["*"], **more}


def _key(name="id"):
    return column(name, "bigint", is_primary_key=True)


def _table(name, description, columns, product="trade", **more):
    source, schema, table = name.split(".", 2)
    return {
        "source_id": source,
        "schema": schema,
        "table": table,
        "domain_id": "sales",
        "product_id": product,
        "description": description,
        "columns": columns,
        **more,
    }


def _product(product_id):
    return {
        "id": product_id,
        "domain_id": "sales",
        "name": product_id.title(),
        "purpose": "Reporting for the sales team.",
        "owner_role": "steward",
        "version": "1.0.0",
        "status": "active",
        "support_contact": "sales-steward@example.com",
        "publish": True,
    }


def tag(tag_id, table, column_name=None):
    target = {"object_type": "column", "column_name": column_name} if column_name else {}
    return {"tag_id": tag_id, "object_type": "table", "table_ref": table, **target}


def row_rule(table, role):
    return {
        "table_id": table.split(".", 2)[2],
        "role_id": role,
        "filter": f"id <> length('{MARKER}')",
        "description": "Hides some rows.",
    }


def masked_for(role):
    return [{"to": [role], "mask": {"type": "constant", "value": MARKER}}]


def _tables():
    customers = [
        _key(),
        column("email", masks=masked_for("support_agent")),
        column("loyalty_tier", description="Gold, silver or bronze."),
        column("birth_year", "integer", visible_to=[ROLE, "steward"]),
        column(f"{MARKER}_salary", "double", visible_to=["steward"]),
    ]
    totals_sql = (
        "SELECT o.BUYER_ID AS buyer, UPPER(c.Loyalty_Tier) AS standing, SUM(o.amount) AS spent "
        "FROM public.orders o JOIN public.customers c ON c.id = o.buyer_id "
        f"WHERE c.email <> '{MARKER}' GROUP BY 1, 2"
    )
    totals = [column("buyer", "bigint"), column("standing"), column("spent", "double")]
    orders = [_key(), column("buyer_id", "bigint"), column("amount", "double")]
    return [
        _table(CUSTOMERS, "People who have bought from us.", customers),
        _table(ORDERS, "One row for each sale.", orders),
        _table(TOTALS, "What each buyer has spent.", totals, view_sql=totals_sql),
        _table(STORES, "Our branches.", [_key(), column("city")], product="outlets"),
    ]


class Shop(dict):
    def __init__(self):
        super().__init__(
            sources=[{"id": "shop-db", "type": "postgresql", "host": MARKER, "password": MARKER}],
            domains=[{"id": "sales", "steward": "sales-steward@example.com"}],
            roles=[
                {"id": role, "domain_access": ["*"], "capabilities": [], "description": role}
                for role in sorted(ROLES)
            ],
            data_products=[_product("trade"), _product("outlets")],
            tables=_tables(),
            relationships=[
                {
                    "id": "placed_by",
                    "source_table_id": "orders",
                    "source_column": "buyer_id",
                    "target_table_id": "customers",
                    "target_column": "id",
                    "cardinality": "many-to-one",
                }
            ],
            rls_rules=[row_rule(ORDERS, "analyst")],
            tags=[
                {"id": name, "description": f"It is {name}.", "applies_to": ["table", "column"]}
                for name in ("audited", "seasonal")
            ],
            tag_assignments=[
                tag("audited", STORES),
                tag("pii", CUSTOMERS, "loyalty_tier"),
                tag("audited", CUSTOMERS, "loyalty_tier"),
            ],
            glossary_terms=[
                {"name": "loyalty tier", "definition": "A rank by spending.", "domains": ["sales"]},
                {"name": "city", "definition": "A large town.", "domains": ["sales"]},
            ],
        )

    def table(self, name):
        (found,) = (table for table in self["tables"] if name_of(table) == name)
        return found

    def column(self, table, name):
        (found,) = (column for column in self.table(table)["columns"] if column["name"] == name)
        return found

    def add_table(self, table, columns=None, description="One more table.", schema="public"):
        name = f"shop-db.{schema}.{table}"
        self["tables"].append(_table(name, description, columns or [_key()]))
        return name

    def remove_table(self, name):
        self["tables"].remove(self.table(name))
        self["tag_assignments"] = [t for t in self["tag_assignments"] if t["table_ref"] != name]

    def hide(self, table, column_name=None):
        """Revoke one column, or all of a table's, from the role that publishes."""
        for column in self.table(table)["columns"]:
            if column_name in (None, column["name"]):
                column["visible_to"] = ["steward"]


def name_of(table):
    return f"{table['source_id']}.{table.get('schema', 'default')}.{table['table']}"
