"""Column lineage: which source columns flow into each column of a PostgreSQL view."""
