"""A member's secure view, and its place in the product's share."""

from collections.abc import Iterator
from contextlib import suppress

from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.catalogs.snowflake_horizon import sql
from provisa_dagster.catalogs.snowflake_horizon.home import Home, named_by, share_of
from provisa_dagster.catalogs.snowflake_horizon.landed_sql import TAG_SCHEMA
from provisa_dagster.catalogs.snowflake_horizon.quoting import literal, parts_of
from provisa_dagster.catalogs.snowflake_horizon.session import Absent, Row, Session
from provisa_dagster.catalogs.warehouse.comments import lock_of, merged
from provisa_dagster.catalogs.warehouse.landed import not_landed
from provisa_dagster.catalogs.warehouse.reading import readout
from provisa_dagster.snapshot.types import Table
from provisa_dagster.transport.failures import Refused, Unavailable


class Views:
    def __init__(self, session: Session, home: Home) -> None:
        self._session = session
        self._home = home

    def write(self, item: Item, last: Binding) -> Outcome:
        view, home = item.body, self._home
        stem, name = named_by(item.key)
        live = self._find(stem, name)
        if live and not home.may_write(sql.mark_of_view(home, live["text"])):
            return Outcome.not_ours(item.key)
        try:
            if live is None:
                self._session.run(sql.create_view(home, view, replace=False))
            elif not self._replace(view, live, last.body or {}) and self._is_shared(stem, name):
                return Outcome(item.key)
        except Absent:
            schema, source = view["source"]
            if self._session.find("OBJECTS", source, f"IN SCHEMA {home.name(schema)}"):
                raise
            return not_landed(item.key, home.name(schema, source))
        self._session.run(sql.grant("SELECT", "VIEW", home.name(stem, name), stem))
        return Outcome(item.key)

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        stem, name = named_by(binding.key)
        try:
            live = self._find(stem, name)
        except (Refused, Unavailable):
            if withheld and binding.body:  # we made this grant ourselves, whatever the view is now
                self._unshare(stem, name)
            raise
        if live is None:
            return Outcome(binding.key)
        if not self._home.owns(sql.mark_of_view(self._home, live["text"])):
            return Outcome(binding.key, Status.NOT_OURS)
        self._unshare(stem, name)
        self._session.run(sql.drop("VIEW", self._home.name(stem, name)))
        return Outcome(binding.key)

    def read(self, item: Item, table: Table) -> Readout | Unread:
        stem, name = named_by(item.key)
        if (live := self._find(stem, name)) is None:
            return Unread.not_there(table.name)
        if sql.mark_of_view(self._home, live["text"]) != self._home.mark(table=table.name):
            return Unread.not_ours(table.name)
        place = self._home.name(stem, name)
        comments: dict[str | None, str] = {None: live["comment"] or ""}
        comments.update(self._session.comments("VIEW", place).items())
        return readout(table, comments, self._tags_on(place))

    def _tags_on(self, view: str) -> Iterator[tuple[str | None, str, str | None]]:
        """Those on it and on its columns, but for the inherited, and ours from a landed table."""
        functions = f"{self._home.name()}.INFORMATION_SCHEMA.TAG_REFERENCES"
        for suffix, level in (("", "TABLE"), ("_ALL_COLUMNS", "COLUMN")):
            references = f"{functions}{suffix}({literal(view)}, 'TABLE')"
            for row in self._session.run(f"SELECT * FROM TABLE({references})"):
                if row["level"] == level and row["tag_schema"] != TAG_SCHEMA:
                    yield row["column_name"] or None, row["tag_name"], row["tag_value"]

    def _replace(self, view: Body, live: Row, last: Body) -> bool:
        """Whether it differed. If it cannot be replaced, one with another query is unshared."""
        stem, name = view["schema"], view["name"]
        same_query = live["text"].rstrip("; \n").endswith(f" {sql.query_of(self._home, view)}")
        try:
            columns = self._session.comments("VIEW", self._home.name(stem, name))
            view = _with_stewards_words(view, live["comment"] or "", columns, last)
            if (
                same_query
                and str(live["is_secure"]).lower() == "true"
                and view["comment"] == (live["comment"] or "")
                and columns == _comments_in(view)
            ):
                return False
            self._session.run(sql.create_view(self._home, view, replace=True))
        except (Refused, Unavailable):
            if not same_query:
                self._unshare(stem, name)
            raise
        return True

    def _unshare(self, stem: str, name: str) -> None:
        """Its failure stops nothing: dropping a view ends its sharing too."""
        with suppress(Refused, Unavailable):
            self._session.run(sql.revoke("SELECT", "VIEW", self._home.name(stem, name), stem))

    def _find(self, stem: str, name: str) -> Row | None:
        return self._session.find("VIEWS", name, f"IN SCHEMA {self._home.name(stem)}")

    def _is_shared(self, stem: str, name: str) -> bool:
        return any(
            row["granted_to"] == "SHARE" and parts_of(row["grantee_name"])[-1] == share_of(stem)
            for row in self._session.run(f"SHOW GRANTS ON VIEW {self._home.name(stem, name)}")
        )


def _with_stewards_words(view: Body, comment: str, columns: dict[str, str], last: Body) -> Body:
    before, lock = _comments_in(last), lock_of(view, last)
    return view | {
        "comment": merged(view["comment"], comment, last.get("comment", ""), lock),
        "columns": [
            {
                "name": name,
                "comment": merged(ours, columns.get(name, ""), before.get(name, ""), lock),
            }
            for name, ours in _comments_in(view).items()
        ],
    }


def _comments_in(view: Body) -> dict[str, str]:
    return {each["name"]: each["comment"] for each in view.get("columns", ())}
