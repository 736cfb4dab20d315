"""Finding a name in a text, however either is cased or joined."""

import re
from collections.abc import Iterator

from provisa_dagster.names.spelling import snake_case

_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 12


def readings(text: str) -> list[list[str]]:
    """Its words, with `baseSalary` as two and as one."""
    split, whole = _WORD.findall(snake_case(text)), _WORD.findall(text.lower())
    return [split] if split == whole else [split, whole]


def spellings(name: str) -> set[str]:
    return {" ".join(words) for words in readings(name)}


def is_ordinary_word(name: str) -> bool:
    return len(readings(name)[0]) < 2


def runs(words: list[str]) -> Iterator[tuple[int, int, str]]:
    """Each run that could be one of the `spellings` of a name, after its start and its end."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + _MOST_WORDS, len(words)) + 1):
            yield start, end, " ".join(words[start:end])
