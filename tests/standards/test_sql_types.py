import pytest

from provisa_dagster.standards.sql_types import SqlType, parse_sql_type

INT = SqlType("int", "integer")


def array(element):
    return SqlType("array", "array", element=element)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (None, SqlType("")),
        ("  INT ", INT),
        ("VARCHAR (255)", SqlType("varchar", "text", length=255)),
        ('character  varying(20) COLLATE "C" NOT NULL', SqlType("character varying", "text", 20)),
        ("nvarchar(max)", SqlType("nvarchar", "text")),
        ("VARCHAR2(30 CHAR)", SqlType("varchar2", "text", length=30)),
        ("varbinary(16)", SqlType("varbinary", "binary", length=16)),
        ("numeric(10, 2)", SqlType("numeric", "decimal", precision=10, scale=2)),
        ("NUMBER(38,0)", SqlType("number", "decimal", precision=38, scale=0)),
        ("bigint unsigned", SqlType("bigint", "integer")),
        ("double precision", SqlType("double precision", "float")),
        ("timestamp(3) with time zone", SqlType("timestamp with time zone", "timestamp", None, 3)),
        ("interval day(2) to second(6)", SqlType("interval", "interval")),
        ("enum('a','b')", SqlType("enum", "text")),
        ("Nullable(Int64)", SqlType("int64", "integer")),
        ("int[]", array(INT)),
        ("int [3][]", array(array(INT))),
        ("int ARRAY[4]", array(INT)),
        ("ARRAY<ARRAY<INT>>", array(array(INT))),
        ("array(varchar(8))", array(SqlType("varchar", "text", length=8))),
        ("ARRAY", array(None)),
        ("struct<a: int, b: array<int>>", SqlType("struct", "struct")),
        ("struct(a int)[]", array(SqlType("struct", "struct"))),
        ("map(varchar, int[])", SqlType("map", "map")),
        ("geometry(Point, 4326)", SqlType("geometry")),
        ("varchar(", SqlType("varchar(")),
    ],
)
def test_reads_a_type_of_any_dialect(text, expected):
    assert parse_sql_type(text) == expected


def test_absurd_types_are_read_as_far_as_makes_sense():
    assert parse_sql_type("int" + "[]" * 5_000).family == "array"
    assert parse_sql_type(f"varchar({'9' * 5_000})") == SqlType("varchar", "text")
