"""The `provisa://` URIs that identify things in every catalog."""

from functools import lru_cache
from urllib.parse import quote


@lru_cache(maxsize=4096)  # column names repeat from table to table
def segment(text: str) -> str:
    return quote(text, safe="")


def _in_org(org: str, *segments: str) -> str:
    return "provisa://" + "/".join(map(segment, (org, *segments)))


def domain(org: str, domain_id: str) -> str:
    """A slash in the id stays a separator."""
    return _in_org(org, *domain_id.split("/"))


def table(org: str, domain_id: str, business_name: str) -> str:
    return f"{domain(org, domain_id)}/tables/{segment(business_name)}"


def column(table_uri: str, business_name: str) -> str:
    return f"{table_uri}#field:{segment(business_name)}"


def relationship(source_table_uri: str, alias_or_id: str) -> str:
    return f"{source_table_uri}#rel:{segment(alias_or_id)}"


def product(org: str, domain_id: str, product_id: str) -> str:
    return f"{domain(org, domain_id)}/data-products/{segment(product_id)}"


def source(org: str, source_id: str) -> str:
    return _in_org(org, "sources", source_id)


def term(org: str, name: str) -> str:
    return _in_org(org, "terms", name)


def tag(org: str, tag_id: str) -> str:
    return _in_org(org, "tags", tag_id)
