"""Starts the Dagster job."""
