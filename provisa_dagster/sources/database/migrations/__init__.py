"""Alembic migrations of the tables that hold models."""
