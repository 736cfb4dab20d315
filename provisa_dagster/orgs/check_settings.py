"""A connection's `checks`: its tests, keys, freshness rules and profiling."""

import re
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.model.document import digest

Severity = Literal["fail", "warn"]
_AGE = re.compile(r"([1-9]\d{0,5}) ?(m|min|minutes?|h|hours?|d|days?)")
_SECONDS = {"m": 60, "h": 3600, "d": 86400}
_NEEDED = {"accepted_values": ("values",), "relationships": ("to",), "custom_sql": ("name", "sql")}
_ONLY_FOR = {
    "values": "accepted_values",
    "to": "relationships",
    "to_columns": "relationships",
    "sql": "custom_sql",
}


def _listed(written: Any) -> Any:
    return [written] if isinstance(written, str) else written


def _as_text(written: Any) -> Any:
    if written is None:
        raise ValueError("needs no null, which always passes; a `not_null` test forbids it")
    return str(written).lower() if isinstance(written, bool) else written


def _age(written: str) -> str:
    if not _AGE.fullmatch(written.lower()):
        raise ValueError("must be a number of minutes, hours or days, such as `30 minutes`")
    return written.lower()


def _one_query(sql: str) -> str:
    from provisa_dagster.orgs.check_query import parse_query  # sqlglot is slow to import

    parse_query(sql)
    return sql


Name = Annotated[str, Field(min_length=1, max_length=300)]
Columns = Annotated[tuple[Name, ...], BeforeValidator(_listed)]
Value = Annotated[
    str, StringConstraints(strip_whitespace=False, pattern=r"^[^\x00]*$"), BeforeValidator(_as_text)
]


class DataTest(Settings):
    kind: Literal["unique", "not_null", "accepted_values", "relationships", "custom_sql"]
    table: Name
    """`schema.table`, or `table` if only one schema has it."""
    columns: Columns = ()
    """One name, or a list."""
    name: Name | None = None
    """It is published with the results, so put no value from the data in it."""
    severity: Severity = "fail"
    values: tuple[Value, ...] = Field(default=(), repr=False)
    to: Name | None = None
    """The table that `columns` refer to."""
    to_columns: Columns = ()
    """The default is that table's primary key."""
    sql: Annotated[str, AfterValidator(_one_query)] | None = Field(default=None, repr=False)
    """One SELECT, which returns the failing rows."""

    @property
    def label(self) -> str:
        said = f"{self.kind} on {', '.join(self.columns)}" + (f" to {self.to}" if self.to else "")
        return f"{self.table}: {self.name or said}"

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        columns = () if self.kind == "custom_sql" else ("columns",)
        for key in (*columns, *_NEEDED.get(self.kind, ())):
            if not getattr(self, key):
                raise ValueError(f"a test of kind {self.kind} needs `{key}`; add it")
        for key, kind in _ONLY_FOR.items():
            if getattr(self, key) and self.kind != kind:
                raise ValueError(f"`{key}` is only for a test of kind {kind}")
        if self.kind == "accepted_values" and len(self.columns) > 1:
            raise ValueError("a test of kind accepted_values takes one column")
        if self.to_columns and len(self.to_columns) != len(self.columns):
            raise ValueError("`to_columns` must name as many columns as `columns`")
        return self


class DeclaredKeys(Settings):
    table: Name
    primary: Columns = ()
    """It is tested only while the source defines no primary key."""
    unique: tuple[Annotated[Columns, Field(min_length=1)], ...] = ()


class FreshnessRule(Settings):
    table: Name
    column: Name
    """A date or a timestamp. One without a time zone is read as UTC."""
    within: Annotated[str, AfterValidator(_age)]
    """How old its newest value may be, such as `30 minutes`, `6 hours` or `2 days`."""
    severity: Severity = "fail"

    @property
    def seconds(self) -> int:
        count, unit = re.findall(_AGE, self.within)[0]
        return int(count) * _SECONDS[unit[0]]

    @property
    def label(self) -> str:
        early = " (warning)" if self.severity == "warn" else ""
        return f"{self.table}: freshness on {self.column}{early}"


class CheckSettings(Settings):
    tests: tuple[DataTest, ...] = ()
    keys: tuple[DeclaredKeys, ...] = ()
    """Keys that the source does not define."""
    freshness: tuple[FreshnessRule, ...] = ()
    test_keys_of: Columns = ("*",)
    """The tables whose keys are tested; `*` stands for any text."""
    profile: Columns = ("*",)
    """The tables that are profiled."""
    sample_rows: int = Field(default=100_000, ge=1, le=10**12)
    """Distinct values are counted among this many rows of a table."""

    @model_validator(mode="after")
    def _each_is_told_apart(self) -> Self:
        for entries, remedy in (
            ([each.label for each in self.tests], "give one a `name` of its own"),
            ([each.label for each in self.freshness], "remove one, or change its `severity`"),
            ([f"the keys of {each.table}" for each in self.keys], "merge them"),
        ):
            for label, count in Counter(entries).items():
                if count > 1:
                    raise ValueError(f"{count} entries are '{label}'; {remedy}")
        return self


def check_id(connection: str, *parts: str) -> str:
    """It spells nothing, and no accepted value or SQL goes into it."""
    return f"harvest-{digest([part.encode() for part in (connection, *parts)])[:16]}"
