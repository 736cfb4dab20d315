"""The ways in which one name is respelt."""

import re
from functools import lru_cache

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SEPARATOR = re.compile(r"\W")


@lru_cache(maxsize=2**14)
def snake_case(name: str) -> str:
    """`animalBreeds` and `Animal Breeds` as `animal_breeds`. It is a name's normal form."""
    return _SEPARATOR.sub("_", _WORD_START.sub("_", name)).lower()


def pascal_case(name: str) -> str:
    return "".join(word.capitalize() for word in snake_case(name).split("_"))


def camel_case(name: str) -> str:
    first, _, rest = snake_case(name).lstrip("_").partition("_")
    return first + pascal_case(rest)


def sql_domain(domain_id: str) -> str:
    """`pet-store` as `pet_store`, the schema name that a domain goes by."""
    return _SEPARATOR.sub("_", domain_id).strip("_")


def underscored(identifier: str) -> str:
    return identifier.replace("-", "_")
