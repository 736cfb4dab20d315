"""Entity names, fully qualified names (FQNs), and item keys.

A key is a kind and an FQN, so an entity can be found and retired from its key alone.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256

from provisa_dagster.catalogs.attach import Ingested
from provisa_dagster.snapshot.types import Table

SERVICE, DATABASE, SCHEMA = "service", "database", "schema"
TABLE, ATTACHED, CONTRACT, LINEAGE = "table", "attached_table", "contract", "lineage"
DOMAIN, PRODUCT = "domain", "product"
CLASSIFICATION, TAG = "classification", "tag"
GLOSSARY, TERM_GROUP, TERM, TERM_RELATION = "glossary", "term_group", "term", "term_relation"
TEST_DEFINITION, USER = "test_definition", "user"

ANY_DATABASE = "*"
GROUPS = {"class": "Classes", "property": "Properties", "concept": "Concepts"}

_LONGEST_NAME = 256
# The first three are how OpenMetadata's own connectors spell what a name may not hold.
_RESERVED = {"::": "colon", ">": "arrow", '"': "quote", "__reserved__": "reserved"}
_FORBIDDEN = re.compile('::|[>"\x00-\x1f\x7f\x85\u2028\u2029]|__reserved__')
_STANDS_FOR = {word: text for text, word in _RESERVED.items()}
_SPELLED = re.compile(f"__reserved__({'|'.join(_STANDS_FOR)})__")
_PART = re.compile(r'"([^"]*)"|([^.]+)')


def digest(*values: object) -> str:
    return sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:10]


def spell(name: str) -> str:
    """A name that OpenMetadata accepts. Two names never share one."""
    spelled = _FORBIDDEN.sub(
        lambda found: f"__reserved__{_RESERVED.get(found[0]) or f'x{ord(found[0]):x}'}__", name
    )
    units = spelled.encode("utf-16-le")  # the server counts as Java does
    if len(units) <= 2 * _LONGEST_NAME:
        return spelled
    return f"{units[:400].decode('utf-16-le', 'ignore')}__reserved__{digest(name)}"


def unspell(spelled: str) -> str:
    """Undoes `spell`, but for control characters and a name that was cut short."""
    return _SPELLED.sub(lambda found: _STANDS_FOR[found[1]], spelled)


def fqn(*names: str) -> str:
    return ".".join(f'"{name}"' if "." in name else name for name in names)


def key_of(kind: str, *names: str) -> str:
    if kind in (TERM, TERM_GROUP):
        # A term keeps its key as it moves, and its name is unique whatever the case.
        return f"{kind}:{fqn(names[-1].casefold())}"
    return f"{kind}:{fqn(*names)}"


def kind_in(key: str) -> str:
    return key.partition(":")[0]


def fqn_in(key: str) -> str:
    return key.partition(":")[2]


def names_in(qualified: str) -> list[str]:
    return [quoted or bare for quoted, bare in _PART.findall(qualified)]


def link_key(kind: str, *ends: str) -> str:
    """The key of what hangs on other items: a contract, a lineage edge, a term relation."""
    return f"{kind}:{json.dumps(ends, ensure_ascii=False)}"


def ends_in(key: str) -> list[str]:
    return list(json.loads(fqn_in(key)))


def term_name(name: str) -> str:
    taken = name.casefold() in (group.casefold() for group in GROUPS.values())
    return f"{name} (term)" if taken else spell(name)


@dataclass(frozen=True)
class Naming:
    namespace: str
    attach: Mapping[str, Ingested]

    def own(self, name: str) -> str:
        """For what OpenMetadata names across the whole catalog."""
        return spell(f"{self.namespace}_{name}")

    @property
    def glossary(self) -> str:
        return f"provisa_{self.namespace}"

    @property
    def signals(self) -> str:
        return self.own("signals")

    @property
    def tags(self) -> str:
        return self.own("tags")

    def schema(self, table: Table) -> tuple[str, str, str]:
        return self.own(table.source), spell(table.source), spell(table.schema)

    def table_key(self, table: Table) -> str:
        if (place := self.attach.get(table.source)) is None:
            return key_of(TABLE, *self.schema(table), spell(table.table))
        schema = place.schema_name or table.schema
        names = (place.service, place.database or ANY_DATABASE, schema, table.table)
        return key_of(ATTACHED, *map(spell, names))

    def defines(self, label_fqn: str) -> bool:
        """Whether a tag or a term is in one of our classifications or our glossary."""
        return names_in(label_fqn)[0] in (self.signals, self.tags, self.glossary)
