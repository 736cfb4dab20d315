"""Accepted values, locks and classifications."""
