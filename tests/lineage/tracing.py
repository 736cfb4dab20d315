"""A few tables, and short ways to trace a query over them."""

from provisa_dagster.lineage.trace import Relation, trace

TABLES = {
    "a": ["id", "x", "y"],
    "b": ["id", "z", "doc"],
    "c": ["k", "id", "tags"],
    "crm.People": ["PersonId", "Name", "Email", "email"],
    "crm.accounts": ["id", "tier"],
    "billing.accounts": ["id", "balance"],
}


def finder(tables):
    def find_table(parts):
        wanted = [part.lower() for part in parts]
        return [
            Relation(name, tuple(columns))
            for name, columns in tables.items()
            if name.lower().split(".")[-len(parts) :] == wanted
        ]

    return find_table


def run(sql, tables=TABLES, **metrics):
    return trace(sql, finder(tables), metrics)


def sources(result):
    return {
        name: [f"{origin.table}.{origin.column}" for origin in origins]
        for name, origins in result.outputs.items()
    }


def summary(result):
    """Such as "x=a.x total=a.y+b.z one=", in output order."""
    return " ".join(f"{name}={'+'.join(found)}" for name, found in sources(result).items())
