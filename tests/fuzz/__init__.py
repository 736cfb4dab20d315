"""Damaged input gets our own errors. Each fuzzer has `attempt(rng, folder)`, true if accepted."""
