"""Keeps connections that a tenant described away from the operator's own network."""

import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

from provisa_dagster.transport.failures import Unavailable

_REFUSAL = (
    "is a loopback, private or link-local address, which this service does not connect to; "
    "use the catalog's public address, or ask the operator to allow this one"
)
# IPv6 ranges that end in an IPv4 address: mapped, translated, compatible and NAT64.
_CARRY_IPV4 = tuple(map(ip_network, ("::ffff:0:0/96", "::ffff:0:0:0/96", "::/96", "64:ff9b::/96")))
_in_force: ContextVar["AddressGuard | None"] = ContextVar("address_guard", default=None)


@dataclass(frozen=True, slots=True)
class AddressGuard:
    allowed: tuple[str, ...] = ()
    """Networks such as 10.1.0.0/16, addresses and host names that the operator allows."""

    def permits(self, addresses: Iterable[str]) -> bool:
        """Whether all are public or in an allowed network. Pure."""
        networks = []
        for each in self.allowed:
            with suppress(ValueError):
                networks.append(ip_network(each, strict=False))
        return all(
            _is_public(address) or any(address in network for network in networks)
            for address in map(ip_address, addresses)
        )

    def refusal(self, url: str) -> str | None:
        """It looks the name up. One that does not resolve passes, to be judged on connecting."""
        host = host_of(url)
        return None if host in self.allowed or self.permits(_resolved(host)) else _REFUSAL

    @contextmanager
    def enforced(self, urls: Iterable[str]) -> Iterator[None]:
        """Judge every socket that this context connects, whichever library opens it.

        So a redirect, or a name that resolves differently the second time, gets nowhere.
        """
        named = [host for host in map(host_of, urls) if host in self.allowed]
        resolved = (address for host in named for address in _resolved(host))
        _watch_sockets()
        token = _in_force.set(AddressGuard((*self.allowed, *resolved)))
        try:
            yield
        finally:
            _in_force.reset(token)


def admitted_address(host: str) -> str | None:
    """For a native driver, whose sockets are not watched. None when no guard is in force."""
    if (guard := _in_force.get()) is None:
        return None
    if not (addresses := _resolved(host)):
        raise Unavailable(f"cannot look up {host}")
    if not guard.permits(addresses):
        raise Unavailable(f"{host} {_REFUSAL}")
    return min(addresses, key=lambda address: ip_address(address).version)


def host_of(url: str) -> str:
    try:
        return urlsplit(url if "://" in url else f"//{url}").hostname or ""
    except ValueError:
        return ""


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            return _is_public(IPv4Address(address.packed[-4:]))
        if address.sixtofour or address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast


def _resolved(host: str) -> set[str]:
    try:
        return {str(each[4][0]) for each in socket.getaddrinfo(host, None)} if host else set()
    except (OSError, ValueError):
        return set()


@cache
def _watch_sockets() -> None:
    sys.addaudithook(_judge)


def _judge(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.connect" and (guard := _in_force.get()):
        address = arguments[1]
        if isinstance(address, tuple) and not guard.permits(_resolved(address[0])):
            raise PermissionError(f"it {_REFUSAL}")
