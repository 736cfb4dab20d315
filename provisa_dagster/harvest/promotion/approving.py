"""Gives what awaits approval its domain, product and grants. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from provisa_dagster.harvest.naming import Place, picked
from provisa_dagster.harvest.promotion.derived import withhold_derived
from provisa_dagster.harvest.promotion.drafts import is_fit
from provisa_dagster.harvest.promotion.entries import (
    AWAITING,
    Entry,
    append,
    awaited_columns,
    entries_of,
    is_set,
    tables_by_place,
)
from provisa_dagster.model.access import Access
from provisa_dagster.model.types import EVERY, Model
from provisa_dagster.problems import BadInput, Notice, Problem, nearest


@dataclass(frozen=True, slots=True)
class Decision:
    tables: Sequence[str] | None
    """Patterns. None is all that awaits approval."""
    roles: Sequence[str]
    domain: str | None = None
    product: str | None = None
    """Both are for drafts. A table that was approved before stays where it is."""
    withhold: Sequence[str] = ()
    """Columns that no role is to get: a name, after as much of its table's as is needed."""


@dataclass(frozen=True, slots=True)
class Awaited:
    name: str
    draft: bool
    """Otherwise it was approved before, and only these columns are new."""
    domain: str | None
    product: str | None
    columns: list[dict[str, str | None]]


@dataclass(slots=True)
class Approval:
    tables: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)
    declared: list[str] = field(default_factory=list)
    """A domain or a product that the model did not have."""
    warnings: list[Notice] = field(default_factory=list)


def awaited(data: Entry) -> list[Awaited]:
    return [
        Awaited(
            ".".join(place),
            is_set(table, AWAITING),
            table.get("domain_id") or None,
            table.get("product_id"),
            [
                {key: column.get(key) for key in ("name", "data_type", "description")}
                for column in awaited_columns(table)
            ],
        )
        for place, table in _awaiting(data).items()
    ]


def approve(data: Entry, model: Model, decision: Decision) -> Approval:
    """Changes `data`, from which `model` was built. Raises `BadInput`."""
    if problems := list(_faults(model, decision)):
        raise BadInput(problems)
    waiting = _awaiting(data)
    chosen = picked(waiting, decision.tables, "table that awaits approval")
    tables = {".".join(place): table for place, table in waiting.items() if place in chosen}
    withheld, done = _withheld(tables, decision.withhold), Approval()
    done.warnings += withhold_derived(data, model, tables, withheld)
    for name, table in tables.items():
        if is_set(table, AWAITING):
            _place(name, table, data, decision, done)
        for column in awaited_columns(table):
            at = f"{name}.{column['name']}"
            del column[AWAITING]
            (done.withheld if at in withheld else done.columns).append(at)
            if at in withheld:
                column |= {"scope": "restricted", "visible_to": []}
            elif not column.get("visible_to"):  # grants that somebody wrote meanwhile stand
                column["visible_to"] = list(decision.roles)
                if column.get("scope") == "restricted":
                    del column["scope"]
    domains = sorted({str(table.get("domain_id")) for table in tables.values()})
    done.warnings += _out_of_reach(model, decision.roles, domains)
    return done


def _awaiting(data: Entry) -> dict[Place, Entry]:
    tables = tables_by_place(data).items()
    return {at: table for at, table in tables if is_set(table, AWAITING) or awaited_columns(table)}


def _faults(model: Model, decision: Decision) -> Iterator[Problem]:
    if not decision.roles:
        yield Problem("name at least one role", key=("roles",))
    for role in (part for grant in decision.roles if grant != EVERY for part in grant.split("+")):
        if model.role(role) is None or not is_fit(role):
            hint = nearest(role, model.roles) or f" It has: {', '.join(sorted(model.roles))}."
            yield Problem(f"the model has no role '{role}'.{hint}", key=("roles",))
    for key, name in (("domain", decision.domain), ("product", decision.product)):
        if name is not None and not (is_fit(name) and name.isprintable() and name == name.strip()):
            yield Problem("must be plain text with no space at either end", key=(key,))


def _withheld(tables: dict[str, Entry], names: Sequence[str]) -> set[str]:
    """A mistyped name would publish the very column that it was to hold back."""
    columns = [f"{at}.{c['name']}" for at, table in tables.items() for c in awaited_columns(table)]
    withheld = set[str]()
    for name in names:
        if not (meant := [each for each in columns if f".{each}".endswith(f".{name}")]):
            tails = {".".join(each.split(".")[-1 - name.count(".") :]) for each in columns}
            message = f"no column '{name}' of these tables awaits approval.{nearest(name, tails)}"
            raise BadInput([Problem(message, key=("withhold",))])
        withheld.update(meant)
    return withheld


def _place(name: str, table: Entry, data: Entry, decision: Decision, done: Approval) -> None:
    product = decision.product or table.get("product_id")
    products = {each.get("id"): each for each in entries_of(data, "data_products")}
    domain = decision.domain or table.get("domain_id") or products.get(product, {}).get("domain_id")
    if not (domain and product):
        message = f"is required, since {name} is a draft that has none"
        raise BadInput([Problem(message, key=("domain" if product else "product",))])
    if product not in products:
        append(data, "data_products", {"id": product, "name": product, "domain_id": domain})
        done.declared.append(f"product {product}")
    elif (own := products[product].get("domain_id")) and own != domain:
        message = f"the product '{product}' is in the domain '{own}', and its tables must be too"
        raise BadInput([Problem(message, key=("domain",))])
    naming = data.get("naming") or {}
    uses_domains = naming.get("use_domains") is None or is_set(naming, "use_domains")
    if uses_domains and all(each.get("id") != domain for each in entries_of(data, "domains")):
        append(data, "domains", {"id": domain})
        done.declared.append(f"domain {domain}")
    table |= {"domain_id": domain, "product_id": product}
    table.pop("draft", None)
    del table[AWAITING]
    done.tables.append(name)


def _out_of_reach(model: Model, roles: Sequence[str], domains: list[str]) -> Iterator[Notice]:
    access = Access(model)
    for role in filter(model.role, roles):
        for domain in domains:
            if not access.reaches(role, domain):
                message = (
                    f"is served nothing in '{domain}' until its `domain_access` has that domain"
                )
                yield Notice(f"role {role}", message)
