"""The part of Atlas's type system that the fake knows, and Atlas's errors."""

from tests.servers.fake import Refusal

_ASSET = {
    "qualifiedName": str,
    "name": str,
    "displayName": str,
    "description": str,
    "userDescription": str,
    "owner": str,
}
_GLOSSARY_TEXT = {
    "qualifiedName": str,
    "name": str,
    "shortDescription": str,
    "longDescription": str,
    "usage": str,
    "additionalAttributes": dict,
}
GLOSSARY, TERM = "AtlasGlossary", "AtlasGlossaryTerm"

ATTRIBUTES = {
    "rdbms_instance": _ASSET | {"rdbms_type": str, "hostname": str, "comment": str},
    "rdbms_db": _ASSET | {"contact_info": str},
    "rdbms_table": _ASSET | {"name_path": str, "type": str, "comment": str},
    "rdbms_column": _ASSET
    | {"data_type": str, "comment": str, "length": int, "isNullable": bool, "isPrimaryKey": bool},
    "Process": _ASSET,
    GLOSSARY: _GLOSSARY_TEXT,
    TERM: _GLOSSARY_TEXT,
}
REQUIRED = {"rdbms_instance": ("rdbms_type",)}
"""Beside `qualifiedName` and `name`."""

PARENTS = {
    "rdbms_db": ("instance", "rdbms_instance", "databases"),
    "rdbms_table": ("db", "rdbms_db", "tables"),
    "rdbms_column": ("table", "rdbms_table", "columns"),
}
"""The mandatory link, the type that it leads to, and that type's link back."""
CONTENTS = {parent: back for _, parent, back in PARENTS.values()}
PROCESS_LINKS = {"inputs": "inputToProcesses", "outputs": "outputFromProcesses"}
DATA_SETS = ("rdbms_table", "rdbms_column")

_DIRECTED = {
    "isA": "classifies",
    "validValues": "validValuesFor",
    "replacedBy": "replacementTerms",
    "preferredTerms": "preferredToTerms",
    "translatedTerms": "translationTerms",
}
TERM_LINKS = (
    {link: link for link in ("seeAlso", "synonyms", "antonyms")}
    | _DIRECTED
    | {back: link for link, back in _DIRECTED.items()}
)


class AtlasError(Refusal):
    def __init__(self, code, message):
        super().__init__(int(code[:3]), f"ATLAS-{code} {message}")
