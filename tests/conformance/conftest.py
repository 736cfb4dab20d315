"""Runs each case on every server that it applies to."""

import os
from contextlib import ExitStack, nullcontext
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import pytest

from provisa_dagster.catalogs.registry import provider_type
from tests.conformance.driver import Driver
from tests.conformance.named import CATALOG_VARIABLE, FILE_VARIABLE, named_settings
from tests.conformance.trial import Trial
from tests.servers.harness import NotAvailable, harness_of, providers

_left_out = {}


class Server(NamedTuple):
    provider: str
    kind: Literal["fake", "real", "named"]


def _named():
    return named_settings(Path(os.environ[FILE_VARIABLE]), os.environ[CATALOG_VARIABLE])


def _servers():
    if FILE_VARIABLE in os.environ:
        return [Server(_named()["catalogs"][0]["provider"], "named")]
    real = [Server(name, "real") for name in providers() if harness_of(name).real]
    return [Server(name, "fake") for name in providers()] + [
        pytest.param(server, marks=pytest.mark.live) for server in real
    ]


@pytest.fixture(scope="package", params=_servers(), ids="-".join)
def server(request):
    """Pytest groups the cases by this, so one real server runs at a time and starts once."""
    provider, kind = request.param
    harness = harness_of(provider)
    running = (
        harness.real() if kind == "real" else nullcontext(_named() if kind == "named" else None)
    )
    with running as settings:
        yield harness, settings


@pytest.fixture
def catalog(server, tmp_path):
    """A new org in the catalog. Each case has a fake to itself, and shares a real server."""
    harness, settings = server
    with ExitStack() as stack:
        fake = None if settings else stack.enter_context(harness.fake())
        trial = Trial(tmp_path, harness, settings or fake.settings(), fake)
        stack.callback(trial.clean_up)
        if fake and harness.over_http:
            stack.callback(fake.heal)
        yield trial


@pytest.fixture
def driver(catalog):
    return Driver(catalog)


@cache
def _can_be_had(provider):
    try:
        harness_of(provider).obtain()
    except NotAvailable as reason:
        _left_out[provider] = reason
    return provider not in _left_out


def _is_wanted(item):
    server = item.callspec.params.get("server") if hasattr(item, "callspec") else None
    if not isinstance(server, Server):
        return True
    harness = harness_of(server.provider)
    applies = getattr(item.function, "applies", lambda *_: True)
    flag = getattr(item.function, "declared", None)
    return (
        applies(harness, server.kind == "fake")
        and (flag is None or getattr(provider_type(server.provider), flag, False))
        and item.originalname not in harness.inapplicable
        and (server.kind != "real" or _can_be_had(server.provider))
    )


@pytest.hookimpl(trylast=True)  # after `-m` and `-k`, so no unwanted server is downloaded
def pytest_collection_modifyitems(items):
    items[:] = filter(_is_wanted, items)


def pytest_terminal_summary(terminalreporter):
    for provider, reason in _left_out.items():
        terminalreporter.write_line(f"Conformance left out the real {provider} server: {reason}")
