"""Alembic migrations of the store, numbered from 0001."""
