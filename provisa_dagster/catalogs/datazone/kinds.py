"""The four kinds of record that we keep in DataZone, and the forms on two of them. Pure."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.names import mentions

ASSET_TYPE = "ProvisaTable"
LONGEST_FORM = 300_000
MOST_PARENTS = 10


@dataclass(frozen=True)
class Form:
    name: str
    fields: tuple[str, ...]
    """All are text, since a custom form is only sure to hold one flat structure."""
    prose: str
    """The field that has the record's description in full."""

    @property
    def smithy(self) -> str:
        members = "".join(f"    {field}: String\n" for field in self.fields)
        return f"structure {self.name} {{\n{members}}}"

    def on(self, record: Body) -> Body:
        """What it says on that record; nothing if the record lacks it."""
        for form in record.get("formsOutput", ()):
            if form["formName"] == self.name:
                return dict(json.loads(form.get("content") or "{}"))
        return {}


def as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def as_input(form: Body) -> Body:
    """A form as it was read, ready to be sent back."""
    return {"typeIdentifier" if key == "typeName" else key: form[key] for key in form}


def stated(fields: Mapping[str, object]) -> Body:
    """DataZone refuses an empty list or text where it would take none."""
    return {name: value for name, value in fields.items() if value}


_MARK = ("org", "namespace", "modelName")
TABLE_FORM = Form(
    "ProvisaTableForm",
    (*_MARK, "uri", "address", "product", "description", "columns", "freshnessSeconds"),
    prose="description",
)
PRODUCT_FORM = Form(
    "ProvisaDataProductForm",
    (
        *_MARK,
        *("uri", "domain", "purpose", "limitations", "usage", "version", "status", "sla"),
        *("support", "supportContact", "ownerRole", "owners", "teamRole", "team"),
        *("documentationUrl", "customProperties", "members"),
    ),
    prose="purpose",
)


@dataclass(frozen=True)
class Kind:
    name: str
    noun: str
    """As it is spelled in the names of operations."""
    mention: Callable[[str], str] | None
    marked_in: Form | str
    """The form, or else the text field, that carries our mark."""
    unique: str
    """The field that no two may share."""
    longest_unique: int
    longest_description: int

    def key(self, name: str) -> str:
        return f"{self.name}:{name}"


ASSET = Kind("asset", "asset", mentions.table, TABLE_FORM, "externalIdentifier", 600, 2048)
PRODUCT = Kind("product", "data_product", mentions.product, PRODUCT_FORM, "name", 64, 4096)
GLOSSARY = Kind("glossary", "glossary", None, "description", "name", 256, 4096)
TERM = Kind("term", "glossary_term", mentions.term, "longDescription", "name", 256, 4096)

GLOSSARY_NAME = "glossary"
GLOSSARY_KEY = GLOSSARY.key(GLOSSARY_NAME)


def model_name(key: str) -> str:
    return key.partition(":")[2]
