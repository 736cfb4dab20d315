"""Databricks Unity Catalog: a schema of views for each product, and its Delta Share."""
