"""Which of a provider's settings are secrets, paths or addresses."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, get_args

from provisa_dagster.catalogs.registry import provider_type
from provisa_dagster.catalogs.settings import CatalogSettings, Settings, TargetSettings
from provisa_dagster.transport.credential import Credential

_URL = r"endpoints?|urls?|uri|host|proxy|authority"
_NAMES_A_HOST = re.compile(rf"(^|_)({_URL})(_|$)")
_STEERS = re.compile(rf"(^|_)({_URL}|port|region|tenant|scope|cloud|ca_bundle)(_|$)")


def names_a_host(key: str) -> bool:
    return bool(_NAMES_A_HOST.search(key))


def steers(key: str) -> bool:
    """Whether it has a say in who receives a credential."""
    return bool(_STEERS.search(key))


def credential_keys(kind: type[Settings]) -> list[str]:
    return _typed(kind, Credential)


def path_keys(kind: type[Settings]) -> list[str]:
    return _typed(kind, Path)


def keys_within(kind: type[Settings], key: str) -> Iterator[str]:
    """The keys of the settings that are nested under one of `kind`'s."""
    pending: list[Any] = [kind.model_fields[key].annotation]
    while pending:
        annotation = pending.pop()
        pending += get_args(annotation)
        if isinstance(annotation, type) and issubclass(annotation, Settings):
            for name, field in annotation.model_fields.items():
                yield field.alias or name
                pending.append(field.annotation)


def settings_of(provider: object) -> tuple[type[CatalogSettings], type[TargetSettings]]:
    """Those that all providers have, for one that is not installed."""
    try:
        kind = provider_type(str(provider))
    except (KeyError, ImportError):
        return CatalogSettings, TargetSettings
    return kind.catalog_settings, kind.target_settings


@cache
def _typed(kind: type[Settings], wanted: type) -> list[str]:
    def holds(annotation: Any) -> bool:
        if isinstance(annotation, type) and issubclass(annotation, Settings):
            return bool(_typed(annotation, wanted))
        return annotation is wanted or any(map(holds, get_args(annotation)))

    return [name for name, field in kind.model_fields.items() if holds(field.annotation)]
