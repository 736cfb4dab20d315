"""What can be wrong with a text, and how much of one is read."""

from dataclasses import dataclass

MAX_BYTES = 128 * 2**20
MAX_DEPTH = 64
MAX_ALIASED_VALUES = 5_000_000

TOO_DEEP = f"Values are nested more than {MAX_DEPTH} levels deep, which is the limit."


@dataclass(frozen=True, slots=True)
class Fault:
    """Its message never quotes the text, which may hold a password."""

    message: str
    line: int | None = None


class Unreadable(Exception):
    """A fault after which nothing of the text can be trusted."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.fault = Fault(message, line)


def duplicate_key(key: object, line: int | None) -> Fault:
    return Fault(f"Duplicate key '{key}': it is written twice in one mapping. Keep one.", line)
