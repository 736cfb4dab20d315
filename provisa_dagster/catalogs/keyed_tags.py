"""The model's spelling of a tag that a catalog keeps as a key and a value."""

_MERELY_SET = ("", "true", "y", "yes")


def tag_label(key: str, value: str | None) -> str:
    """The value is the tag's parameter, unless it only says that the tag applies."""
    return key if (value or "").lower() in _MERELY_SET else f"{key}:{value}"
