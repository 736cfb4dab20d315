"""Tests, profiles and freshness rules, run on what a connection holds."""
