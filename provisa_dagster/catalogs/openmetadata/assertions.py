"""Writes and retires test cases, and adds their results."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote

from provisa_dagster.catalogs.attach import matches
from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.api import Api
from provisa_dagster.catalogs.openmetadata.assertion_items import UNLINKABLE, case_key, is_linkable
from provisa_dagster.catalogs.openmetadata.locator import Ambiguous, Locator, NotIngested
from provisa_dagster.catalogs.openmetadata.marks import Claims, Owner, claims_in, storable
from provisa_dagster.catalogs.protocol import Binding, Bindings, Body, Item, Outcome
from provisa_dagster.catalogs.results import ASSERTION, NoMatch, NotYet, Result
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import Refused, Unavailable

_VERDICTS = {"pass": "Passed.", "warn": "Warning.", "fail": "Failed."}


class _Place(NamedTuple):
    link: str
    name: str
    fqn: str


class Assertions:
    def __init__(self, api: Api, locator: Locator, owner: Owner, naming: names.Naming) -> None:
        self._api = api
        self._locator = locator
        self._owner = owner
        self._naming = naming
        self._written: dict[str, Body] = {}
        """By FQN: with `attach`, two keys can lead to one case."""

    def write(self, item: Item, bound: Bindings) -> Outcome:
        _, column, check_id = names.ends_in(item.key)
        try:
            place = self._place(item.key, bound)
        except NoMatch as reason:
            return Outcome(item.key, message=reason.about(check_id))
        live = self._api.named(ASSERTION, place.fqn) or {}
        if live and not (self._owner.adopts or self._owner.owns(live, bound.get(item.key))):
            return Outcome.not_ours(item.key)
        claims: Claims = {"check": [check_id], "on": [item.asset, *filter(None, [column])]}

        def wanted(now: Body) -> Body:
            description = self._owner.describe(now, item.body["text"], claims)
            return {"displayName": storable(item.body["displayName"]), "description": description}

        definition = item.body["definition"]
        if not live or live.get("deleted") or _definition_of(live) != definition:
            request = {"name": place.name, "entityLink": place.link, "testDefinition": definition}
            live = self._api.create(ASSERTION, request | wanted(live))
        self._written[place.fqn] = self._api.update(ASSERTION, live, wanted)
        return Outcome(item.key, remote_id=live["id"])

    def retire(self, binding: Binding) -> Outcome:
        live = binding.remote_id and self._api.with_id(ASSERTION, binding.remote_id)
        live = live or self._by_name(binding.key)
        if not live or live["fullyQualifiedName"] in self._written:
            return Outcome(binding.key)
        if not self._owner.owns(live, binding):
            return Outcome.not_ours(binding.key)
        # Only a hard delete takes its results, and its column's name, along.
        self._api.delete(ASSERTION, live, hard=True, recursive=True)
        return Outcome(binding.key)

    def owned(self, table_keys: Mapping[str, str]) -> Iterator[Binding]:
        """`table_keys` is by the FQN of each table that carries our mark."""
        for case in self._api.listed(ASSERTION, limit="1000", include="all"):
            claims = claims_in(case)
            if not (self._owner.marked(case) and {"check", "on"} <= claims.keys()):
                continue
            qualified = names.fqn(*names.names_in(case["fullyQualifiedName"])[:4])
            table_key = table_keys.get(qualified, f"{names.TABLE}:{qualified}")
            check_id, (table, *rest) = claims["check"][0], claims["on"]
            column = rest[0] if rest else None
            yield Binding(
                case_key(table_key, column, check_id),
                ASSERTION,
                table,
                case["id"],
                mentions=mentions.assertion(check_id, table, column),
                needs=(f"{names.TEST_DEFINITION}:{_definition_of(case)}",),
                after=(table_key,),
            )

    def add_result(self, snapshot: Snapshot, result: Result, bound: Bindings) -> None:
        assertion = result.assertion
        table_key = self._naming.table_key(snapshot.table_named[assertion.table])
        if not is_linkable(table_key, assertion.column):
            raise Refused(UNLINKABLE)
        key = case_key(table_key, assertion.column, assertion.check_id)
        qualified = self._place(key, bound).fqn
        case = self._written.get(qualified) or self._api.named(ASSERTION, qualified)
        if case is None or case.get("deleted"):
            raise NotYet(f"the test case {qualified} is not in the catalog yet")
        if not self._owner.owns(case, bound.get(key)):
            raise Refused(f"the test case {qualified} does not carry our mark")
        route = f"dataQuality/testCases/testCaseResults/{quote(qualified, safe='')}"
        # A 409 says that it holds a result of this time already.
        response = self._api.http.request("POST", route, json=_reported(result), accept=[404, 409])
        if response.status_code == 404:
            raise Unavailable(f"the test case {qualified} was deleted while we were writing to it")

    def _place(self, key: str, bound: Bindings) -> _Place:
        table_key = names.ends_in(key)[0]
        try:
            table = self._locator.find(table_key)
        except (NotIngested, Ambiguous) as error:
            raise NoMatch(str(error)) from None
        if table is None or table.get("deleted"):
            raise NoMatch(f"the catalog has no table {names.fqn_in(table_key)}")
        if not self._owner.may_use(table_key, table, bound.get(table_key)):
            raise NoMatch(f"the table {names.fqn_in(table_key)} is not one that we published")
        return self._within(table, key)

    def _within(self, table: Body, key: str) -> _Place:
        _, column, check_id = names.ends_in(key)
        qualified, name = table["fullyQualifiedName"], self._naming.own(check_id)
        if not column:
            return _Place(f"<#E::table::{qualified}>", name, f"{qualified}.{names.fqn(name)}")
        found = matches(names.spell(column), [each["name"] for each in table["columns"]])
        if len(found) != 1:
            raise NoMatch(f"the table {qualified} has no one column {column}")
        link = f"<#E::table::{qualified}::columns::{names.fqn(found[0])}>"
        return _Place(link, name, f"{qualified}.{names.fqn(found[0], name)}")

    def _by_name(self, key: str) -> Body | None:
        table = self._locator.present(names.ends_in(key)[0])
        try:
            return table and self._api.named(ASSERTION, self._within(table, key).fqn)
        except NoMatch:
            return None  # with its column gone, only the listing of what is ours can find it


def _definition_of(case: Body) -> str:
    return str(case["testDefinition"]["fullyQualifiedName"])


def _reported(result: Result) -> Body:
    """OpenMetadata has no status for a warning and no field for a link."""
    measured = [] if result.metric_value is None else [result.metric_value]
    return {
        "timestamp": result.epoch_millis,
        "testCaseStatus": "Success" if result.status == "pass" else "Failed",
        "result": " ".join(filter(None, (_VERDICTS[result.status], result.link))),
        "testResultValue": [{"name": "metric", "value": str(value)} for value in measured],
    }
