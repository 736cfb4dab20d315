"""BigQuery's names and Analytics Hub's, and the keys of items. Pure."""

import hashlib
import re
from typing import NamedTuple
from urllib.parse import quote

from provisa_dagster.catalogs.google.bigquery_names import is_table_name
from provisa_dagster.catalogs.protocol import Body

_LONGEST_ID = 100
_DIGEST = 8


class Dataset(NamedTuple):
    project: str
    id: str

    def __str__(self) -> str:
        return ".".join(self)

    @property
    def path(self) -> str:
        return f"projects/{self.project}/datasets/{self.id}"

    @property
    def reference(self) -> Body:
        return {"projectId": self.project, "datasetId": self.id}

    def table(self, name: str) -> "TableName":
        return TableName(self.project, self.id, name)


class TableName(NamedTuple):
    project: str
    dataset_id: str
    id: str

    def __str__(self) -> str:
        return ".".join(self)

    @property
    def dataset(self) -> Dataset:
        return Dataset(self.project, self.dataset_id)

    @property
    def path(self) -> str:
        return f"{self.dataset.path}/tables/{quote(self.id, safe='')}"

    @property
    def reference(self) -> Body:
        return {**self.dataset.reference, "tableId": self.id}


def why_illegal(table: TableName) -> str | None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.:-]*", table.project):
        return f"{table.project!r} is not the id of a Google Cloud project"
    if not re.fullmatch(r"[A-Za-z0-9_]{1,1024}", table.dataset_id):
        return f"BigQuery allows no dataset named {table.dataset_id!r}; rename the schema"
    if not is_table_name(table.id):
        return f"BigQuery allows no table named {table.id!r}; rename the table"
    return None


def identifier(text: str) -> str:
    """Legal for a dataset, a listing and an exchange. Lost letters leave a digest."""
    plain = re.sub(r"[^A-Za-z0-9_]", "_", text)
    return plain if text.isascii() and len(plain) <= _LONGEST_ID else told_apart(plain, text)


def told_apart(name: str, by: str) -> str:
    return f"{name[: _LONGEST_ID - _DIGEST - 1]}_{digest(by)}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST]


def key_of(kind: str, *names: str) -> str:
    """No name holds a slash, so a binding with no body still says which object it is."""
    return "/".join((kind, *names))


def named_by(key: str) -> list[str]:
    return key.split("/")[1:]
