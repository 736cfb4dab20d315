"""What a live table should become: our part equal to the item, and the rest as it is. Pure."""

import json
from collections.abc import Callable, Sequence

from provisa_dagster.catalogs.attach import matches
from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.column_types import TYPE_KEYS
from provisa_dagster.catalogs.openmetadata.marks import (
    TABLE_MARK,
    Owner,
    escaped,
    plain,
    storable,
    table_mark,
)
from provisa_dagster.catalogs.openmetadata.owners import merged_owners
from provisa_dagster.catalogs.openmetadata.patches import (
    Labeller,
    reference,
    references,
    set_directly,
)
from provisa_dagster.catalogs.openmetadata.rich_text import markdown
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.standards.bitol import stated

PROPERTIES = {
    TABLE_MARK: "Says which of this table's annotations Provisa made. Do not edit.",
    "provisaGovernance": "The rules that govern this table and the roles they restrict, as JSON.",
    "provisaRelationships": "The approved relationships that start at this table, as JSON.",
}


class TableMerge:
    """Good for one live table. The mark records each text, owner, domain and product we set."""

    def __init__(
        self,
        live: Body,
        key: str,
        owner: Owner,
        labeller: Labeller,
        resolve: Callable[[str], Body | None],
        user_at: Callable[[str], Body],
    ) -> None:
        self._user_at = user_at
        self._locked = False
        self._live = live
        self._attached = names.kind_in(key) == names.ATTACHED
        self._resolve = resolve
        self._before = table_mark(live) if owner.owns_table(live) else {}
        accounts = sorted({labeller.account, *self._before.get("accounts", ())})
        self._labeller = Labeller(labeller.naming, labeller.account, accounts)
        self._mark: Body = {"org": owner.org, "namespace": owner.namespace, "key": key}
        self._mark.update(accounts=accounts, texts={}, replaced={})
        self.notes: list[str] = []

    def published(self, body: Body, after: Sequence[str]) -> Body:
        live, self._locked = self._live, body.get("locked", False)
        wanted = self._annotations(live, body, "") | self._membership(body) | self._owners(body)
        if self._attached:
            wanted["columns"] = self._annotated(live["columns"], body["columns"], "")
        else:
            wanted["columns"] = self._defined(live.get("columns", []), body["columns"], "")
            wanted["tableType"] = body["tableType"]
            wanted["tableConstraints"] = self._constraints(body)
        is_view = body["tableType"] != "Regular"
        mark = stated(**self._mark, table=body["table"], view=is_view or None, after=list(after))
        return wanted | {"extension": _properties(body | {TABLE_MARK: mark})}

    def retired(self, *, withheld: bool) -> Body:
        """Without our annotations. Columns go only when withheld: they carry stewards' labels."""
        wanted = self._annotations(self._live, {}, "") | self._membership({}) | self._owners({})
        if withheld and not self._attached:
            wanted |= {"columns": [], "tableConstraints": []}
        else:
            wanted["columns"] = self._annotated(self._live["columns"], [], "")
        was = None if withheld else self._before.get("table", self._before.get("was"))
        mark = {} if self._attached else {TABLE_MARK: stated(**self._mark, retired=True, was=was)}
        return wanted | {"extension": _properties(mark)}

    def _defined(self, live: list[Body], fields: list[Body], path: str) -> list[Body]:
        by_name = {column["name"]: column for column in live}
        columns = []
        for field in fields:
            column, at = by_name.pop(field["name"], {}), f"{path}{names.fqn(field['name'])}."
            parts = self._defined(column.get("children") or [], field.get("children", []), at)
            typed = {key: field.get(key) for key in ("name", *TYPE_KEYS)}
            columns.append(
                column | typed | self._annotations(column, field, at) | {"children": parts or None}
            )
        if by_name:
            dropped = ", ".join(f"{path}{name}" for name in list(by_name)[:5])
            more = ", …" * (len(by_name) > 5)
            self.notes.append(f"past versions of the table still show {dropped}{more}")
        return columns

    def _annotated(self, live: list[Body], fields: list[Body], path: str) -> list[Body]:
        spellings = dict.fromkeys(column["name"] for column in live)
        found: dict[str, Body] = {}
        # Exact matches first, so that a match ignoring case never takes another field's column.
        for field in sorted(fields, key=lambda each: each["name"] not in spellings):
            match = matches(field["name"], spellings)
            if len(match) == 1 and match[0] not in found:
                found[match[0]] = field
            else:
                self.notes.append(f"the ingested table has no one column {path}{field['name']}")
        columns = []
        for column in live:
            field, at = found.get(column["name"], {}), f"{path}{names.fqn(column['name'])}."
            parts = self._annotated(column.get("children") or [], field.get("children", []), at)
            annotations = self._annotations(column, field, at)
            columns.append(column | annotations | ({"children": parts} if parts else {}))
        return columns

    def _annotations(self, live: Body, field: Body, path: str) -> Body:
        labels = []
        for key in field.get("labels", ()):
            if found := self._referred_to(key):
                labels.append(found["fullyQualifiedName"])
        wanted: Body = {"tags": self._labeller.merged(live.get("tags"), labels)}
        for key in ("description",) if self._attached else ("description", "displayName"):
            # A column that is no longer published has no field, and no lock holds our text on it.
            if key == "description" and self._locked and field and live.get(key):
                wanted[key] = self._kept(live[key], path + key)
            else:
                wanted[key] = self._text(live.get(key), field.get(key), path, key)
        return wanted

    def _kept(self, live: str, at: str) -> str:
        """What the mark says of it is kept too, for when the lock is lifted."""
        if self._before.get("texts", {}).get(at) == names.digest(plain(live)):
            for record in ("texts", "replaced"):
                if at in self._before.get(record, {}):
                    self._mark[record][at] = self._before[record][at]
        return live

    def _text(self, live: str | None, ours: str | None, path: str, key: str) -> str | None:
        """Ours when the model states one. Otherwise theirs, even one that ours had replaced."""
        is_html, at = key == "description", path + key
        shown = plain(live) if is_html else live or ""
        we_wrote_it = self._before.get("texts", {}).get(at) == names.digest(shown)
        theirs: str | None = self._before.get("replaced", {}).get(at) if we_wrote_it else live
        if not ours:
            return theirs
        ours = storable(ours)
        if is_html and self._before and not we_wrote_it and markdown(live) == ours:
            return live  # the model took it from here, and it stays theirs
        self._mark["texts"][at] = names.digest(ours)
        if self._attached and theirs:
            self._mark["replaced"][at] = theirs
        return live if shown == ours else escaped(ours) if is_html else ours

    def _owners(self, body: Body) -> Body:
        claimed = self._before.get("owners", ())
        merged = merged_owners(body.get("owners", ()), self._live, claimed, self._user_at)
        self._mark["owners"] = merged.claimed
        self.notes += merged.notes
        return {"owners": merged.owners}

    def _membership(self, body: Body) -> Body:
        """An asset has one domain, and its products must be in that domain."""
        live = self._live
        domain = self._referred_to(body["domain"]) if "domain" in body else None
        product = self._referred_to(body["product"]) if "product" in body else None
        domains = live.get("domains") if self._attached else set_directly(live.get("domains"))
        ours = (self._before.get("domain"), domain and domain["id"])
        if theirs := [each for each in domains or () if each["id"] not in ours]:
            if domain:
                where = theirs[0].get("fullyQualifiedName")
                self.notes.append(f"it stays in the domain {where}, so it joins no product of ours")
            domain = product = None
        products = [
            each
            for each in live.get("dataProducts") or ()
            if each["id"] not in (self._before.get("product"), product and product["id"])
        ]
        in_domains = set_directly(theirs)
        if domain:
            in_domains, self._mark["domain"] = [reference(domain, "domain")], domain["id"]
        elif products:
            in_domains = set_directly(live.get("domains"))
        if product and domain:
            products.append(reference(product, "dataProduct"))
            self._mark["product"] = product["id"]
        return {
            "domains": references(live.get("domains"), in_domains),
            "dataProducts": references(live.get("dataProducts"), products),
        }

    def _constraints(self, body: Body) -> list[Body]:
        live: list[Body] = self._live.get("tableConstraints") or []
        columns, key = {field["name"] for field in body["columns"]}, body.get("primaryKey")
        kept = [
            each
            for each in live
            if (each["columns"] == key if _is_key(each) else columns.issuperset(each["columns"]))
        ]
        if key and not any(map(_is_key, kept)):
            kept.append({"constraintType": "PRIMARY_KEY", "columns": key})
        return kept

    def _referred_to(self, key: str) -> Body | None:
        found = self._resolve(key)
        if found is None:
            self.notes.append(f"it lacks the unpublished {names.kind_in(key)} {names.fqn_in(key)}")
        return found


def _is_key(constraint: Body) -> bool:
    return bool(constraint["constraintType"] == "PRIMARY_KEY")


def _properties(values: Body) -> Body:
    return {
        name: json.dumps(values[name], ensure_ascii=False, sort_keys=True)
        if name in values
        else None
        for name in PROPERTIES
    }
