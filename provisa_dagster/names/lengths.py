"""Fits text within a length that a catalog or a standard sets."""


def cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: max(0, longest - 1)]}…"
