"""Where some settings lead and what they sign in with, for a catalog and a connection alike."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.orgs.fields import credential_keys, names_a_host, steers
from provisa_dagster.orgs.reading import Reader
from provisa_dagster.problems import BadInput, KeyPath, Problem
from provisa_dagster.transport.addresses import AddressGuard, host_of
from provisa_dagster.transport.credential import Credential
from provisa_dagster.transport.failures import Unavailable


def untrusted_keys(reader: Reader, key: KeyPath, settings: Settings, selector: str) -> list[str]:
    """Those that decide where it connects or as whom, and that the operator did not write."""
    deciding = [selector, *credential_keys(type(settings)), *filter(steers, dict(settings))]
    return [
        name
        for name in dict.fromkeys(deciding)
        if name in settings.model_fields_set and not reader.document.trusted((*key, name))
    ]


def guard_for(reader: Reader, settings: Settings, untrusted: list[str]) -> AddressGuard | None:
    """In hosted mode, unless the operator chose all that decides where it connects."""
    guard = reader.confinement.guard
    if guard is None or not untrusted:
        return None
    if any(map(steers, untrusted)):
        return guard
    # Only a credential is the org's own, but a service account's key names a host too.
    chosen = (value for name, value in settings if names_a_host(name) and isinstance(value, str))
    return AddressGuard((*guard.allowed, *map(host_of, chosen)))


def refused_addresses(guard: AddressGuard | None, settings: Settings) -> dict[str, str]:
    """Why, by key. It looks names up."""
    if guard is None:
        return {}
    return {key: why for key, url in _urls(settings).items() if (why := guard.refusal(url))}


@contextmanager
def guarded(guard: AddressGuard | None, settings: Settings) -> Iterator[None]:
    for key, refusal in refused_addresses(guard, settings).items():
        raise Unavailable(f"`{key}` {refusal}")
    with guard.enforced(_urls(settings).values()) if guard else nullcontext():
        yield


def unreadable_credentials(values: Iterable[object]) -> list[Problem]:
    problems: list[Problem] = []
    for value in values:
        try:
            if isinstance(value, Credential):
                value.reveal()
        except BadInput as error:
            problems += error.problems
    return problems


def _urls(settings: Settings) -> dict[str, str]:
    urls = {}
    for key, value in settings:
        if value and names_a_host(key):
            with suppress(BadInput):
                urls[key] = value.reveal() if isinstance(value, Credential) else str(value)
    return urls
