"""`publish` as a whole process, to each provider's fake: a first publish, then a reconcile."""

import json
from contextlib import contextmanager

from benchmarks.measure import COMMAND, generated_model, measure, print_header, print_row
from tests.servers.harness import harness_of, settings_for
from tests.servers.process import launched

LATENCY_MS = 20
# Provisa 0.1.0a493's own first export of the 1,000-table model, to stubs with the same latency.
BASELINE = {
    "atlas": "over 378 s, 18,902",
    "collibra": "123 s, 963",
    "datahub": "238 s, 3,471",
    "openlineage": "35 s, 990",
    "openmetadata": "166 s, 2,004",
}


def run(folder, sizes, providers):
    columns = ("First publish", "Our CPU", "Requests", "Reconcile", "Requests", "Peak memory")
    print_header("Provider", "Tables", *columns, "Provisa: time, requests")
    for provider in providers:
        for tables in sizes:
            (first, sent), (again, resent) = _publish_twice(folder, provider, tables)
            print_row(
                f"`{provider}`",
                f"{tables:,}",
                *(f"{first.seconds:.1f} s", f"{first.cpu_seconds:.1f} s", f"{sent:,}"),
                *(f"{again.seconds:.1f} s", f"{resent:,}"),
                f"{max(first.peak_mb, again.peak_mb):,.0f} MB",
                BASELINE.get(provider, "") if tables == 1_000 else "",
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
