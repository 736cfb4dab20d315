"""A SQL type as one of OpenMetadata's closed list of column types."""

from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.standards.sql_types import Family, SqlType, parse_sql_type

TYPE_KEYS = ("dataType", "dataTypeDisplay", "arrayDataType", "dataLength", "precision", "scale")

_BY_FAMILY: dict[Family, str] = {
    "text": "STRING",
    "binary": "BYTES",
    "integer": "INT",
    "struct": "RECORD",  # STRUCT is refused without its fields
}
_SPELLINGS = {
    "TEXT": "text",
    "NUMERIC": "numeric",
    "DATETIME": "datetime,datetime2,datetime64,smalldatetime",
    "TINYINT": "tinyint,byteint",
    "SMALLINT": "smallint,int2,int16,short,smallserial",
    "BIGINT": "bigint,int8,int64,long,bigserial,hugeint,int128,int256,ubigint,uint64",
    "DOUBLE": "double,double precision,float8,float64,binary_double",
    "TIMESTAMPZ": "timestamptz,timestamp_tz,timestamp_ltz,datetimeoffset,"
    "timestamp with time zone,timestamp with local time zone",
}
_BY_BASE = {base: name for name, bases in _SPELLINGS.items() for base in bases.split(",")}
_FIXED_WIDTH = {"char": "CHAR", "nchar": "CHAR", "character": "CHAR", "binary": "BINARY"}
_LARGEST_INTEGER = 2**31 - 1


def column_type(text: str | None) -> Body:
    sql_type = parse_sql_type(text)
    # The server stores the display text in lower case.
    typed: Body = {"dataType": _name(sql_type), "dataTypeDisplay": (text or "unknown").lower()}
    if sql_type.family == "array":
        typed["arrayDataType"] = _name(sql_type.element or SqlType(""))
    elif 0 < (sql_type.length or 0) <= _LARGEST_INTEGER:
        varying = "VARCHAR" if sql_type.family == "text" else "VARBINARY"
        typed.update(dataType=_FIXED_WIDTH.get(sql_type.base, varying), dataLength=sql_type.length)
    elif sql_type.family == "decimal" and 0 < (digits := sql_type.precision or 0) <= 1000:
        typed["precision"] = digits
        if sql_type.scale is not None and 0 <= sql_type.scale <= digits:
            typed["scale"] = sql_type.scale
    return typed


def _name(sql_type: SqlType) -> str:
    return _BY_BASE.get(sql_type.base) or _BY_FAMILY.get(sql_type.family, sql_type.family.upper())
