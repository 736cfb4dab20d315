"""Whatever happened before, one clean publish puts everything right.

For a long run, set PROVISA_TEST_HISTORIES to the number of seeds.
"""

import os
import re
from dataclasses import replace
from random import Random

import pytest

from tests.conformance.edits import EDITS, add_table, is_hidden
from tests.conformance.history import CONSENT, STEWARDS, History
from tests.conformance.shop import MARKER
from tests.conformance.trial import needs

STEPS = 24
_TRACEABLE = re.compile("[bcdfghjkmnpqrtvwxz]{8}")


@needs(fake=True)
@pytest.mark.parametrize("seed", range(int(os.environ.get("PROVISA_TEST_HISTORIES", 2))))
def test_one_clean_publish_mends_any_history(catalog, seed):
    history = History(catalog)
    play(history, steps_of(history, Random(seed)))


def steps_of(history, rng):
    """Each has its own seed, so that any can be left out to find those that matter."""
    steps = [add_table, *rng.choices([history.publish, history.crash])]
    steps += (rng.choice(rng.choice([EDITS, history.events()])) for _ in range(STEPS))
    return [(step, rng.random()) for step in steps]


def play(history, steps):
    catalog = history.catalog
    for step, seed in steps:
        print(step.__name__)
        step(catalog.model, Random(seed)) if step in EDITS else step(Random(seed))
        history.forgive()
    catalog.publish(**CONSENT)
    history.forgive()

    assert {
        work for work in history.owed if work[2] not in getattr(catalog.table(work[0]), work[1])
    } == set()
    readable = catalog.text()
    assert [word for word in withheld_words(catalog.model) if word in readable] == []
    held = without_stewards_work(catalog.holdings())
    assert set(catalog.names()) <= history.shown()
    catalog.fake.wipe()
    catalog.lose_store()
    catalog.publish(**CONSENT)
    assert held == without_stewards_work(catalog.holdings())


def withheld_words(model):
    """A table's own name is left out, since some catalogs can only soft-delete."""
    yield MARKER
    for table in model["tables"]:
        hidden = list(filter(is_hidden, table["columns"]))
        texts = [f"{column['name']} {column['description']}" for column in hidden]
        if hidden == table["columns"]:
            texts.append(table["description"])
        yield from _TRACEABLE.findall(" ".join(texts))


def without_stewards_work(holdings):
    def ours(names):
        return [name for name in names if not re.match(f"{STEWARDS}{_TRACEABLE.pattern}", name)]

    tables = [replace(t, tags=ours(t.tags), owners=ours(t.owners)) for t in holdings["tables"]]
    return holdings | {"tables": tables}
