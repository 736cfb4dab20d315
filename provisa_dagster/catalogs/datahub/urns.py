"""The URN of everything that we publish or annotate."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import quote

from provisa_dagster.catalogs.attach import Ingested
from provisa_dagster.names import source_types
from provisa_dagster.snapshot.types import Assertion, Snapshot, Table

OUR_PLATFORM = "provisa"

# DataHub drops a proposal with a longer URN, and answers that all went well.
_LONGEST_ENCODED = 512
_RESERVED = re.compile("[,()␟]")
_RESERVED_IN_OURS = re.compile(r"[,()␟%\x00-\x1f]|\s\Z")
_FIELD = "urn:li:schemaField:("


def digest(text: str, length: int = 16) -> str:
    return sha256(text.encode()).hexdigest()[:length]


def escaped(name: str) -> str:
    """As DataHub's own crawlers and web app spell a name within a URN."""
    return _RESERVED.sub(_percent_encoded, name)


def field(dataset: str, path: str) -> str:
    return f"{_FIELD}{dataset},{escaped(path)})"


def field_parts(urn: str) -> tuple[str, str]:
    """The dataset, and the path as `escaped` spells it."""
    dataset, _, path = urn[len(_FIELD) : -1].rpartition(",")
    return dataset, path


def entity_type(urn: str) -> str:
    return urn.split(":", 3)[2]


def user(name: str) -> str:
    return _fitted("urn:li:corpuser:", name)


def group(name: str) -> str:
    return _fitted("urn:li:corpGroup:", name)


def _percent_encoded(found: re.Match[str]) -> str:
    return quote(found[0], safe="")


def _fitted(start: str, name: str, end: str = "") -> str:
    """No two names share a URN. One that is too long is cut, and ends in a digest of it."""
    spelt = _RESERVED_IN_OURS.sub(_percent_encoded, name)
    urn = f"{start}{spelt}{end}"
    kept = min(len(spelt), _LONGEST_ENCODED)
    while len(quote(urn, safe="")) + 2 * urn.count("~") > _LONGEST_ENCODED:  # Java encodes `~`
        kept = kept * 9 // 10
        urn = f"{start}{spelt[:kept]}-{digest(name)}{end}"
    return urn


@dataclass(frozen=True, slots=True)
class Urns:
    namespace: str
    env: str
    platforms: Mapping[str, str]
    attach: Mapping[str, Ingested]

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_.-]{1,100}", self.namespace):
            raise ValueError(
                f"{self.namespace!r} cannot start a DataHub URN; set `namespace` on the catalog "
                "to a name of letters, digits, dots, hyphens and underscores"
            )

    def dataset(self, table: Table, source_type: str) -> str:
        """For an attached table, where it would be if the crawler spelt it as the model does."""
        start, end = f"urn:li:dataset:({self.platform(source_type)},", f",{self.env})"
        if ingested := self.attach.get(table.source):
            schema = ingested.schema_name or table.schema
            parts = (ingested.service, ingested.database, schema, table.table)
            return start + escaped(".".join(filter(None, parts))) + end
        return _fitted(f"{start}{self.namespace}.", table.name, end)

    def dataset_of(self, snapshot: Snapshot, name: str) -> str:
        table = snapshot.table_named[name]
        return self.dataset(table, snapshot.source_named[table.source].type)

    def platform(self, source_type: str) -> str:
        usual = escaped(source_types.source_type(source_type).platform[:60])
        return f"urn:li:dataPlatform:{self.platforms.get(source_type) or usual}"

    def tag(self, tag_id: str) -> str:
        return self._named("tag", f"tag.{tag_id}")

    def signal(self, kind: str) -> str:
        return self._named("tag", f"signal.{kind}")

    def domain(self, domain_id: str) -> str:
        return self._named("domain", domain_id)

    def product(self, product_id: str) -> str:
        return self._named("dataProduct", product_id)

    def node(self, name: str) -> str:
        return self._named("glossaryNode", name)

    def term(self, name: str) -> str:
        # A term is named after columns, and the URN of a retired one stays readable.
        return self._named("glossaryTerm", digest(name))

    def assertion(self, assertion: Assertion) -> str:
        identity = (assertion.check_id, assertion.table, assertion.column or "")
        return self._named("assertion", digest("\0".join(identity), 32))

    def _named(self, entity: str, name: str) -> str:
        return _fitted(f"urn:li:{entity}:{self.namespace}.", name)
