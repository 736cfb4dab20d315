"""Collibra: import jobs to write, and the core REST API to read and remove."""
