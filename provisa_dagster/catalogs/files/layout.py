"""Where each file goes, under names that are safe on Linux, macOS and Windows.

A file's key is its path within our folder, each name percent-encoded. Only a name too long for
a file system differs on disk.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from provisa_dagster.catalogs.protocol import Binding
from provisa_dagster.names import mentions

SNAPSHOT = "snapshot.json"
PRODUCTS = "data-products"
PRODUCT = "odps.yaml"
CONTRACTS = "contracts"

_KEY = re.compile(rf"{PRODUCTS}/([^/]+)/(?:odps|{CONTRACTS}/([^/]+))\.yaml")
_UNSAFE = re.compile(
    r"[^\w.-]|\A\.|\.\Z|\A(?=(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³])(?:\.|\Z)).", re.IGNORECASE
)
_UNSAFE_BESIDE_A_TWIN = re.compile(rf"[^a-z0-9_.-]|(?i:{_UNSAFE.pattern})")
_MAX_NAME_BYTES = 200  # of the usual 255, which leaves room for the name of the draft


def encode(name: str, unsafe: re.Pattern[str] = _UNSAFE) -> str:
    return unsafe.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), name)


def encode_siblings(names: Collection[str]) -> dict[str, str]:
    """Names that some file system would take for one also have their capitals encoded."""
    alike = Counter(map(folded, names))
    return {
        name: encode(name, _UNSAFE_BESIDE_A_TWIN if alike[folded(name)] > 1 else _UNSAFE)
        for name in names
    }


def folded(name: str) -> str:
    """The same for names that differ only in case or in how an accent is composed."""
    return unicodedata.normalize("NFD", name).upper().casefold()


def product_key(encoded_product: str) -> str:
    return f"{PRODUCTS}/{encoded_product}/{PRODUCT}"


def contract_key(encoded_product: str, encoded_table: str) -> str:
    return f"{PRODUCTS}/{encoded_product}/{CONTRACTS}/{encoded_table}.yaml"


def binding_of(key: str) -> Binding | None:
    """What the key alone says of a file; None if no file of ours has such a key."""
    if key == SNAPSHOT:
        return Binding(key, "snapshot", SNAPSHOT)
    found = _KEY.fullmatch(key)
    if not found:
        return None
    product = unquote(found[1])
    named = frozenset({mentions.product(product)})
    if not found[2]:
        return Binding(key, "product", product, mentions=named)
    table = unquote(found[2])
    return Binding(key, "contract", table, mentions=named | {mentions.table(table)})


def path_of(key: str) -> Path:
    return Path(*map(_shortened, key.split("/")))


def _shortened(name: str) -> str:
    spelling = name.encode()
    if len(spelling) <= _MAX_NAME_BYTES:
        return name
    start = spelling[:120].decode(errors="ignore")
    suffix = ".yaml" if name.endswith(".yaml") else ""
    return f"{start}~{sha256(spelling).hexdigest()[:32]}{suffix}"
