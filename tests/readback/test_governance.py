"""Whatever a catalog answers, and though all of it is accepted, nothing is governed differently."""

import json
import random
from contextlib import nullcontext
from dataclasses import replace

import pytest

from provisa_dagster.catalogs.protocol import Health
from provisa_dagster.catalogs.readback import Described, Readout
from provisa_dagster.model.accepted import Value
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.org import Org
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.readback import decide
from provisa_dagster.readback.classify import refresh
from provisa_dagster.readback.pull import pull
from provisa_dagster.store.audit import Act
from provisa_dagster.store.readback.decisions import accept_values
from provisa_dagster.store.store import Store
from tests.make_model import READER, make_model
from tests.servers.harness import settings_for

STEWARD = Act("acme", "a test", "pull")
GOVERNING = ("technical", "regional", "fact", "dimension", "data_quality", "masked")
ODD = ("", " ", ".", ":", "*", "a\0b", "\ud800", "${HOME}", "entity", "entity:", "x" * 300)


class Babbler:
    """A catalog that answers at random, with the model's own names among its words."""

    reads_back = classifies = True
    address = "nowhere"

    def __init__(self, model, seed):
        self._random = random.Random(seed)
        self._model = model
        terms = [term.name for term in model.terms]
        self._words = [*model.tags, *model.roles, *terms, *ODD, *GOVERNING * 4]

    def connect(self):
        return nullcontext(self)

    def check(self):
        return Health()

    def read_back(self, snapshot, tables, bound):
        for name in (*tables, self._random.choice(list(self._model.tables)), "no.such.table"):
            known = self._model.tables.get(name)
            columns = [*(each.name for each in (known.columns if known else ())), "no_such_column"]
            yield Readout(name, self._described(), {each: self._described() for each in columns})

    def words(self, most):
        forms = ("{}", "{}", "{}", "Ours.{}", " {} ", "{}:x", "{}.x")
        chosen = self._random.choices(self._words, k=self._random.randint(0, most))
        spelt = (self._random.choice(forms).format(word) for word in chosen)
        return tuple(self._random.choice((each, each, each.upper())) for each in spelt)

    def _described(self):
        return Described(" ".join(self.words(3)), self.words(1), self.words(4), self.words(2))


def governance(model):
    """For each role: what it is served and may share, the signals, and the approved terms."""
    snapshots, found = Snapshots(), {}
    for role in model.roles:
        snapshot = snapshots.for_role(model, role).snapshot
        served = {
            table.name: (
                table.unshareable,
                [(c.name, c.parts, c.unshareable) for c in table.columns],
            )
            for table in snapshot.tables
        }
        terms = [(term.name, term.role) for term in snapshot.terms]
        found[role] = (served, snapshot.signals, terms, snapshot.lineage, snapshot.checks)
    return found


def loader_for(tmp_path, seed):
    written = make_model(12, seed) | settings_for("files", path="out", connections=1)
    written["tags"].append({"id": "regional"})
    written["glossary_terms"].append({"name": "adrift", "definition": "No root.", "domains": ["*"]})
    written["rls_rules"] += [
        {"tag_id": tag, "role_id": READER, "filter": "1 = 2", "description": "None."}
        for tag in ("regional", "fact")
    ]
    (tmp_path / "model.json").write_text(json.dumps(written))
    return OrgLoader(Org(str(tmp_path / "model.json"), "acme"))


@pytest.mark.parametrize("seed", range(5))
def test_no_answer_changes_what_is_served_or_signalled(tmp_path, seed):
    loader = loader_for(tmp_path, seed)
    effective, snapshots = loader.load(), Snapshots()
    before = governance(effective.model)
    target = replace(effective.settings.targets["files"], provider=Babbler(effective.model, seed))
    babbling = replace(effective, settings=replace(effective.settings, targets={"files": target}))
    taken, refused = set(), 0
    with Store.open() as store:
        for table in snapshots.of(effective.model, target).snapshot.table_named:
            (comparison,) = pull(babbling, snapshots, store, table)
            changes = [change for change in comparison.changes if not change.refusal]
            decide.accept(store, STEWARD, loader.model(), comparison, changes, lock=True)
            taken |= {change.value.field for change in changes}
            refused += len(comparison.changes) - len(changes)
        (refreshed,) = refresh(babbling, snapshots, store)
    assert taken == {"description", "owner", "tag", "term"}
    assert refused
    assert refreshed.ok
    assert loader.load().model.assignments != effective.model.assignments
    assert governance(loader.load().model) == before


def test_nor_does_a_stored_value_that_no_pull_would_offer(tmp_path):
    loader = loader_for(tmp_path, 7)
    model = loader.load().model
    with Store.open() as store:
        for table in model.tables.values():
            values = {
                Value(table.name, column, field, text): None
                for column in (None, table.columns[0].name, "no_such_column")
                for field, text in (("term", "adrift"), *(("tag", tag) for tag in GOVERNING))
            }
            accept_values(store, STEWARD, "files", table.name, values)
    assert loader.load().model.tables != model.tables
    assert governance(loader.load().model) == governance(model)
