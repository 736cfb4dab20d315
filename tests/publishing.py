"""Drives the engine in this process, without Dagster, on a model held as a dict."""

import json
from contextlib import contextmanager
from pathlib import Path

from provisa_dagster.orgs.effective import load_org
from provisa_dagster.orgs.org import Org
from provisa_dagster.publish.preview import preview
from provisa_dagster.publish.run import check, publish, retire
from provisa_dagster.store.store import Store


class Publisher:
    """One org with its own store. Edit `model` or `settings`, then call a command."""

    def __init__(self, folder: Path, model: dict, settings: dict, org_id="acme"):
        folder.mkdir(parents=True, exist_ok=True)
        self.model = model
        self.settings = settings
        self.org_id = org_id
        self.model_file = folder / "provisa.json"
        self.stores = [folder / "store-0.db"]
        """The last is the one in use."""

    def org(self):
        """Saves the model and the settings, as they are now, in one file."""
        text = json.dumps({**self.model, **self.settings}, ensure_ascii=False, indent=1)
        self.model_file.write_text(text, encoding="utf-8")
        return Org(model=str(self.model_file), id=self.org_id)

    @contextmanager
    def store(self):
        with Store.open(f"sqlite:///{self.stores[-1]}") as store:
            yield store

    def lose_store(self):
        self.stores.append(self.stores[0].with_name(f"store-{len(self.stores)}.db"))

    def try_publish(self, **options):
        with self.store() as store:
            return publish(self.org(), store, **options)

    def publish(self, **options):
        """A publish that must succeed."""
        return succeeded(self.try_publish(**options))

    def retire(self, catalog_id=None):
        with self.store() as store:
            return retire(self.org(), store, catalog_id or self.settings["catalogs"][0]["id"])

    def check(self):
        return check(load_org(self.org()))

    def plan(self):
        with self.store() as store:
            return preview(load_org(self.org()), store).document()


def succeeded(report):
    assert report.ok, "\n".join(f"{error.asset}: {error.message}" for error in report.errors)
    assert not report.errors
    return report


def warnings_of(report):
    return [warning for target in report.targets for warning in target.warnings]


def about(notices, table):
    """The messages of those errors or warnings that name a table or one of its columns."""
    return [notice.message for notice in notices if f"{notice.asset}.".startswith(f"{table}.")]
