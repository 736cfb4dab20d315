"""YAML and JSON text as plain data."""
