"""Databricks Unity Catalog, read through a SQL warehouse."""
