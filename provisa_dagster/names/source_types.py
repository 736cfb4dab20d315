"""What is known of each type of source. A type that is not here has a platform and no more."""

from typing import NamedTuple


class SourceType(NamedTuple):
    platform: str
    """Its name in a catalog. It is part of DataHub's URNs, so to change one renames assets."""
    dialect: str | None = None
    """SQLGlot's name for its SQL."""
    fixed_schema: str | None = None
    """For a flat source, which has no schemas of its own."""


SOURCE_TYPES = {
    "bigquery": SourceType("bigquery", "bigquery"),
    "clickhouse": SourceType("clickhouse", "clickhouse"),
    "databricks": SourceType("databricks", "databricks"),
    "druid": SourceType("druid", "druid"),
    "duckdb": SourceType("duckdb", "duckdb"),
    "exasol": SourceType("exasol", "exasol"),
    "hive": SourceType("hive", "hive"),
    "mariadb": SourceType("mariadb", "mysql"),
    "mysql": SourceType("mysql", "mysql"),
    "oracle": SourceType("oracle", "oracle"),
    "postgresql": SourceType("postgres", "postgres"),
    "redshift": SourceType("redshift", "redshift"),
    "singlestore": SourceType("singlestore", "singlestore"),
    "snowflake": SourceType("snowflake", "snowflake"),
    "sqlserver": SourceType("mssql", "tsql"),
    "graphql_remote": SourceType("graphql_remote", fixed_schema="graphql"),
    "grpc_remote": SourceType("grpc_remote", fixed_schema="grpc"),
    "kafka": SourceType("kafka", fixed_schema="kafka"),
    "neo4j": SourceType("neo4j", fixed_schema="neo4j"),
    "openapi": SourceType("openapi", fixed_schema="openapi"),
    "sparql": SourceType("sparql", fixed_schema="sparql"),
    "sqlite": SourceType("sqlite", fixed_schema="main"),
    "csv": SourceType("file"),
    "delta_lake": SourceType("delta-lake"),
    "derived": SourceType("provisa"),
    "files": SourceType("file"),
    "parquet": SourceType("file"),
}


def source_type(name: str) -> SourceType:
    return SOURCE_TYPES.get(name) or SourceType(name)
