"""The ways in which one name is respelt for SQL."""

import re

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SEPARATOR = re.compile(r"\W")


def snake_case(name: str) -> str:
    """`animalBreeds` and `Animal Breeds` as `animal_breeds`."""
    return _SEPARATOR.sub("_", _WORD_START.sub("_", name)).lower()


def sql_domain(domain_id: str) -> str:
    """`pet-store` as `pet_store`, the schema name that a domain goes by."""
    return _SEPARATOR.sub("_", domain_id).strip("_")


def underscored(identifier: str) -> str:
    return identifier.replace("-", "_")
