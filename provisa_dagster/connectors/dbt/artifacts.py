"""The parts of dbt's three files that are used. Any other key is ignored."""

import json
from datetime import datetime
from typing import ClassVar, Self

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from provisa_dagster.connectors.dbt.places import Read
from provisa_dagster.problems import spell_key
from provisa_dagster.transport.failures import Refused


class Artifact(BaseModel):
    file: ClassVar[str]

    version: str = Field(validation_alias=AliasPath("metadata", "dbt_schema_version"))
    generated_at: datetime = Field(validation_alias=AliasPath("metadata", "generated_at"))

    @classmethod
    def read(cls, read: Read) -> Self:
        try:
            return cls.model_validate(json.loads(read(cls.file)))
        except Refused as error:
            raise Refused(f"cannot read {cls.file} ({error})", status=error.status) from None
        except ValidationError as invalid:
            first = invalid.errors(include_input=False)[0]
            cause = f"{spell_key(first['loc']) or 'its top'}: {first['msg']}"
        except (ValueError, RecursionError):
            cause = "it is not whole JSON"
        raise Refused(f"{cls.file} is not as dbt writes it ({cause}); copy it again")

    @classmethod
    def read_if_there(cls, read: Read) -> Self | None:
        try:
            return cls.read(read)
        except Refused as error:
            if error.status != 404:
                raise
        return None


class Constraint(BaseModel):
    type: str
    columns: list[str] = []


class WrittenColumn(BaseModel):
    name: str
    description: str | None = None
    data_type: str | None = None
    constraints: list[Constraint] = []


class Node(BaseModel):
    resource_type: str
    name: str
    database: str | None = None
    schema_name: str | None = Field(default=None, alias="schema")
    table: str | None = Field(default=None, validation_alias=AliasChoices("alias", "identifier"))
    description: str | None = None
    columns: dict[str, WrittenColumn] = {}
    constraints: list[Constraint] = []
    materialized: str | None = Field(None, validation_alias=AliasPath("config", "materialized"))
    compiled_code: str | None = None
    parents: list[str] = Field([], validation_alias=AliasPath("depends_on", "nodes"))
    test_kind: str | None = Field(None, validation_alias=AliasPath("test_metadata", "name"))
    column_name: str | None = None
    attached_node: str | None = None


class Manifest(Artifact):
    file = "manifest.json"

    adapter: str | None = Field(None, validation_alias=AliasPath("metadata", "adapter_type"))
    nodes: dict[str, Node]
    sources: dict[str, Node]


class BuiltColumn(BaseModel):
    name: str
    type: str
    index: int
    comment: str | None = None


class Built(BaseModel):
    type: str = Field("", validation_alias=AliasPath("metadata", "type"))
    comment: str | None = Field(None, validation_alias=AliasPath("metadata", "comment"))
    columns: dict[str, BuiltColumn]


class Catalog(Artifact):
    file = "catalog.json"

    nodes: dict[str, Built]
    sources: dict[str, Built]


class Timing(BaseModel):
    completed_at: datetime | None = None


class Result(BaseModel):
    unique_id: str
    status: str
    failures: int | None = None
    timing: list[Timing] = []


class RunResults(Artifact):
    file = "run_results.json"

    command: str | None = Field(None, validation_alias=AliasPath("args", "which"))
    results: list[Result]
