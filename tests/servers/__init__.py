"""Catalog servers for tests and benchmarks: one folder per provider, each with a `HARNESS`."""
