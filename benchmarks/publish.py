"""`publish` as a whole process, to each provider's fake: a first publish, then a reconcile."""

import json
from contextlib import contextmanager

from benchmarks.measure import COMMAND, generated_model, measure, print_header, print_row
from tests.servers.harness import harness_of, settings_for
from tests.servers.process import launched

LATENCY_MS = 20


def run(folder, sizes, providers):
    columns = ("First publish", "Requests", "Share of their wait", "Reconcile", "Requests")
    print_header("Provider", "Tables", *columns, "Peak memory")
    for provider in providers:
        for tables in sizes:
            (first, sent), (again, resent) = _publish_twice(folder, provider, tables)
            share = f"{first.seconds / (sent * LATENCY_MS / 1000):.2f}" if sent else ""
            print_row(
                f"`{provider}`",
                f"{tables:,}",
                *(f"{first.seconds:.1f} s", f"{sent:,}", share),
                *(f"{again.seconds:.1f} s", f"{resent:,}"),
                f"{max(first.peak_mb, again.peak_mb):,.0f} MB",
            )


def _publish_twice(folder, provider, tables):
    own = folder / f"{provider}-{tables}"
    own.mkdir()
    with _catalog(provider, own) as (settings, requests):
        model = own / "provisa.json"
        includes = [str(generated_model(folder, tables))]
        model.write_text(json.dumps({"includes": includes, **settings}))
        return [(measure(*COMMAND, "publish", model, home=own), requests()) for _ in range(2)]


@contextmanager
def _catalog(provider, folder):
    if not harness_of(provider).over_http:
        yield settings_for(provider, path=str(folder / "published")), lambda: 0
        return
    with launched(provider, latency_ms=LATENCY_MS) as fake:
        yield fake.settings, lambda: fake.take_stats()["requests"]
