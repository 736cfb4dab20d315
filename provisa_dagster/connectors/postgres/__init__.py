"""PostgreSQL, read through its system catalogs."""
