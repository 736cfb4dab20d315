"""Reads a column's free-text SQL type, in whichever dialect it was written."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Family = Literal[
    "text", "uuid", "binary", "boolean", "integer", "decimal", "float",
    "date", "time", "timestamp", "interval", "json", "struct", "map", "array", "unknown",
]  # fmt: skip

_BASES: dict[Family, str] = {
    "text": "text,string,str,varchar,varchar2,nvarchar,nvarchar2,char,nchar,bpchar,character,"
    "character varying,char varying,national character,national character varying,citext,clob,"
    "nclob,ntext,tinytext,mediumtext,longtext,fixedstring,enum,enum8,enum16,xml,inet,cidr,keyword",
    "uuid": "uuid,uniqueidentifier",
    "binary": "binary,varbinary,binary varying,bytea,bytes,blob,tinyblob,mediumblob,longblob,raw",
    "boolean": "boolean,bool",
    "integer": "integer,int,tinyint,smallint,mediumint,bigint,hugeint,byteint,short,long,"
    "int2,int4,int8,int16,int32,int64,int128,int256,uint8,uint16,uint32,uint64,uint128,uint256,"
    "utinyint,usmallint,uinteger,ubigint,smallserial,serial,bigserial",
    "decimal": "decimal,dec,numeric,number,bignumeric,bigdecimal,money,smallmoney",
    "float": "float,float4,float8,float32,float64,real,double,double precision,"
    "binary_float,binary_double",
    "date": "date,date32",
    "time": "time,timetz,time with time zone,time without time zone",
    "timestamp": "timestamp,timestamptz,timestamp_tz,timestamp_ntz,timestamp_ltz,"
    "timestamp with time zone,timestamp without time zone,timestamp with local time zone,"
    "datetime,datetime2,datetime64,datetimeoffset,smalldatetime",
    "interval": "interval",
    "json": "json,jsonb,variant,super,object",
    "struct": "struct,row,record,tuple",
    "map": "map,hstore",
    "array": "array",
}
_FAMILY = {base: family for family, bases in _BASES.items() for base in bases.split(",")}

_MAX_NESTING = 8
_QUALIFIER = re.compile(
    r" (?:not null|null|unsigned|signed|zerofill|(?:collate|character set) [^ )>]+)(?!\w)"
)
_WRAPPED = re.compile(r"(?:nullable|lowcardinality) ?\((.*)\)")
_ARRAY = re.compile(r"(.+) array ?(?:\[\d*\])?|(.+)\[\d*\]|(?:array|list) ?[<(](.*)[>)]")
_ARGUMENTS = re.compile(r"([^<(]*)[<(](.*)[>)](.*)")
_NUMBERS = re.compile(r" ?(\d{1,10})(?: char| byte)? ?(?:, ?(-?\d{1,10}) ?)?")


@dataclass(frozen=True, slots=True)
class SqlType:
    base: str
    """In lower case and without arguments: `varchar`, `timestamp with time zone`, `array`."""
    family: Family = "unknown"
    length: int | None = None
    precision: int | None = None
    scale: int | None = None
    element: "SqlType | None" = None
    """What an array holds, if the text says."""


@lru_cache(maxsize=1024)
def parse_sql_type(text: str | None) -> SqlType:
    """Never fails: a missing or unheard-of type has the family `unknown`."""
    return _parse(_QUALIFIER.sub("", " ".join((text or "").lower().split())), depth=0)


def _parse(text: str, depth: int) -> SqlType:
    text = text.strip()
    if depth > _MAX_NESTING:
        return SqlType("")
    if wrapped := _WRAPPED.fullmatch(text):
        return _parse(wrapped[1], depth + 1)
    if array := _ARRAY.fullmatch(text):
        element = array[1] or array[2] or array[3]
        return SqlType("array", "array", element=_parse(element, depth + 1) if element else None)
    if text.startswith("interval "):
        return SqlType("interval", "interval")
    call = _ARGUMENTS.fullmatch(text)
    base = " ".join(f"{call[1]} {call[3]}".split()) if call else text
    family = _FAMILY.get(base, "unknown")
    numbers = _NUMBERS.fullmatch(call[2]) if call else None
    if not numbers:
        return SqlType(base, family)
    if family in ("text", "binary"):
        return SqlType(base, family, length=int(numbers[1]))
    scale = int(numbers[2]) if numbers[2] else None
    return SqlType(base, family, precision=int(numbers[1]), scale=scale)
