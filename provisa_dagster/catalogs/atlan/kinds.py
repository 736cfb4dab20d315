"""The kinds of item, and the Atlan types behind them."""

TAG = "tag"
CONNECTION = "connection"
SOURCE = "source"
SCHEMA = "schema"
TABLE = "table"
VIEW = "view"
COLUMN = "column"
LINEAGE = "lineage"
COLUMN_LINEAGE = "column_lineage"
GLOSSARY = "glossary"
TERM = "term"
TERM_RELATIONS = "term_relations"
DOMAIN = "domain"
PRODUCT = "product"

TYPES = {
    CONNECTION: "Connection",
    SOURCE: "Database",
    SCHEMA: "Schema",
    TABLE: "Table",
    VIEW: "View",
    COLUMN: "Column",
    LINEAGE: "Process",
    COLUMN_LINEAGE: "ColumnProcess",
    GLOSSARY: "AtlasGlossary",
    TERM: "AtlasGlossaryTerm",
    DOMAIN: "DataDomain",
    PRODUCT: "DataProduct",
}
NAMED_BY_ATLAN = frozenset({GLOSSARY, TERM, DOMAIN, PRODUCT})
"""Atlan invents their qualified names, so sending one twice is two creations."""

CONTENTS = {
    SOURCE: ("schemas",),
    SCHEMA: ("tables", "views"),
    GLOSSARY: ("terms", "categories"),
    DOMAIN: ("subDomains", "dataProducts"),
}
"""The links to what archiving a container could take along."""

MEANINGS = "meanings"
TERM_LINKS = {
    "isA": "AtlasGlossaryIsARelationship",
    "synonyms": "AtlasGlossarySynonym",
    "antonyms": "AtlasGlossaryAntonym",
    "seeAlso": "AtlasGlossaryRelatedTerm",
    "validValuesFor": "AtlasGlossaryValidValue",
    "replacementTerms": "AtlasGlossaryReplacementTerm",
    "preferredToTerms": "AtlasGlossaryPreferredTerm",
    "translatedTerms": "AtlasGlossaryTranslation",
}
MUTUAL_LINKS = frozenset({"synonyms", "antonyms", "seeAlso"})
"""Both terms show such a link. The one whose name sorts first looks after it."""
RELATIONSHIP_TYPES = TERM_LINKS | {MEANINGS: "AtlasGlossarySemanticAssignment"}
