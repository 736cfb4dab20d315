"""Names for the things of a model that an item can mention, and that can be withheld."""

from collections.abc import Iterable

_TABLE = "table:"
_CHECK = "check:"


def table(name: str) -> str:
    return f"{_TABLE}{name}"


def column(table_name: str, name: str) -> str:
    return f"column:{table_name}.{name}"


def table_with_columns(name: str, columns: Iterable[str]) -> frozenset[str]:
    return frozenset((table(name), *(column(name, each) for each in columns)))


def source(source_id: str) -> str:
    return f"source:{source_id}"


def schema(source_id: str, name: str) -> str:
    return f"schema:{source_id}.{name}"


def domain(domain_id: str) -> str:
    return f"domain:{domain_id}"


def product(product_id: str) -> str:
    return f"product:{product_id}"


def relationship(relationship_id: str) -> str:
    return f"relationship:{relationship_id}"


def term(name: str) -> str:
    return f"term:{name}"


def tag(tag_id: str) -> str:
    return f"tag:{tag_id}"


def check(check_id: str) -> str:
    return f"{_CHECK}{check_id}"


def assertion(check_id: str, table_name: str, column_name: str | None) -> frozenset[str]:
    """All that an item which stands for one assertion mentions."""
    columns = () if column_name is None else (column_name,)
    return table_with_columns(table_name, columns) | {check(check_id)}


def checks_in(mentions: Iterable[str]) -> set[str]:
    return {name_of(mention) for mention in mentions if mention.startswith(_CHECK)}


def is_data(mention: str) -> bool:
    """Whether it is a table or a column, rather than something that groups or describes them."""
    return mention.startswith((_TABLE, "column:"))


def name_of(mention: str) -> str:
    return mention.partition(":")[2]


def tables_in(mentions: Iterable[str]) -> set[str]:
    return {name_of(mention) for mention in mentions if mention.startswith(_TABLE)}
