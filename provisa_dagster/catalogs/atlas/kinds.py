"""The kinds of item, and the Atlas types behind them."""

CLASSIFICATION = "classification"
SOURCE = "source"
DATABASE = "database"
TABLE = "table"
LINEAGE = "lineage"
COLUMN_LINEAGE = "column_lineage"
GLOSSARY = "glossary"
TERM = "term"

INSTANCE_TYPE = "rdbms_instance"
DATABASE_TYPE = "rdbms_db"
TABLE_TYPE = "rdbms_table"
COLUMN_TYPE = "rdbms_column"
PROCESS_TYPE = "Process"

ENTITY_TYPES = {
    SOURCE: INSTANCE_TYPE,
    DATABASE: DATABASE_TYPE,
    TABLE: TABLE_TYPE,
    LINEAGE: PROCESS_TYPE,
    COLUMN_LINEAGE: PROCESS_TYPE,
}
PARENT_LINKS = {DATABASE_TYPE: "instance", TABLE_TYPE: "db", COLUMN_TYPE: "table"}
"""Atlas wants these on every write."""
CONTENT_LINKS = {INSTANCE_TYPE: "databases", DATABASE_TYPE: "tables", TABLE_TYPE: "columns"}
"""What Atlas deletes along with an entity."""


def key(kind: str, name: str) -> str:
    return f"{kind}:{name}"


def name_in(item_key: str) -> str:
    """An entity's qualified name, or what the catalog calls a classification or a term."""
    return item_key.partition(":")[2]
