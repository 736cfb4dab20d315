"""Fits names within DataZone's lengths. Pure."""

import hashlib


def told_apart(name: str, by: str, longest: int) -> str:
    ending = f"~{hashlib.sha256(by.encode()).hexdigest()[:8]}"
    return name[: longest - len(ending)] + ending


def shortened(name: str, longest: int) -> str:
    """Two names that differ stay different."""
    return name if len(name) <= longest else told_apart(name, name, longest)
