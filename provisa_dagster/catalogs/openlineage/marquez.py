"""Publishing to Marquez, which can be read: check the mark, merge, and skip what it holds."""

from collections.abc import Iterator

from provisa_dagster.catalogs.openlineage import mapping
from provisa_dagster.catalogs.openlineage.api import WRITTEN_AT, Events, Marquez
from provisa_dagster.catalogs.openlineage.live import Live
from provisa_dagster.catalogs.openlineage.merge import edges_of, is_held, merged
from provisa_dagster.catalogs.openlineage.ownership import Owner
from provisa_dagster.catalogs.openlineage.reading import readout
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.snapshot.types import Table
from provisa_dagster.standards import openlineage
from provisa_dagster.standards.openlineage_facets import MARK, facets
from provisa_dagster.transport.failures import Unavailable

_HISTORY_REMAINS = (
    "emptied and hidden, but Marquez cannot forget: its event log, the dataset's earlier versions "
    "and its lineage edges still name the table and its columns"
)
_RUNS_REMAIN = (
    "the job is hidden, but Marquez keeps its runs, with any results and column lineage edges"
)
_ONLY_HIDDEN = "already absent; if it was deleted in Marquez, that only hid it with all it held"


class MarquezConsumer:
    def __init__(self, events: Events, api: Marquez, owner: Owner) -> None:
        self._events = events
        self._api = api
        self._owner = owner

    def owned(self) -> list[Binding]:
        return [*self._owned_datasets(), *self._owned_jobs()]

    def write_dataset(self, item: Item) -> Outcome:
        live = self._read(item.body["name"])
        if live and not (self._owner.adopts or self._owner.owns_dataset(live)):
            return Outcome.not_ours(item.key)
        wanted = merged(item.body, live)
        if live and is_held(wanted, live):
            return Outcome(item.key)
        self._events.send_dataset(wanted)
        return Outcome(item.key, message=_left_behind(item.body, live) if live else "")

    def write_run(self, item: Item) -> Outcome:
        run, [view] = item.body, item.body["outputs"]
        job = self._api.job(run["job"]["name"])
        if job and not self._owner.may_write(job):
            return Outcome.not_ours(item.key)
        live = self._published(view)
        if job and _has_completed(job, run) and edges_of(view) <= live.edges():
            return Outcome(item.key)
        inputs = [_undisturbed(each, self._published(each)) for each in run["inputs"]]
        self._events.send_run(run | {"inputs": inputs, "outputs": [merged(view, live)]})
        stale = live.edges() - edges_of(view)
        return Outcome(item.key, message=_edges_remain(stale) if stale else "")

    def write_assertion(self, item: Item) -> Outcome:
        """Its job is made by its first result."""
        job = self._api.job(item.body["name"])
        if job and not self._owner.may_write(job):
            return Outcome.not_ours(item.key)
        return Outcome(item.key)

    def read_table(self, table: str) -> Live | None:
        live = self._read(self._owner.naming.dataset(table)["name"])
        return None if live is None or live.dataset.get("deleted") else live

    def read_back(self, table: Table) -> Readout | Unread:
        if (live := self.read_table(table.name)) is None:
            return Unread.not_there(table.name)
        return (
            readout(table, live) if self._owner.owns_dataset(live) else Unread.not_ours(table.name)
        )

    def retire_dataset(self, binding: Binding, *, withheld: bool) -> Outcome:
        emptied = self._owner.emptied(binding.asset)
        live = self._read(emptied["name"])
        if live is None:
            return Outcome(binding.key, message=_ONLY_HIDDEN if withheld and binding.body else "")
        if not self._owner.owns_dataset(live):
            return Outcome.not_ours(binding.key)
        kept = {} if withheld else live.facets
        self._events.send_dataset(
            openlineage.dropped(emptied | {"facets": emptied["facets"] | kept})
        )
        self._api.hide_dataset(emptied["name"])
        return Outcome(binding.key, message=_HISTORY_REMAINS if withheld else "")

    def retire_job(self, binding: Binding, *, withheld: bool) -> Outcome:
        name = mapping.job_name(binding, self._owner.naming)
        job = self._api.job(name)
        if job is None:
            return Outcome(binding.key)
        if not self._owner.mark_on(job):
            return Outcome.not_ours(binding.key)
        self._api.hide_job(name)
        return Outcome(binding.key, message=_RUNS_REMAIN if withheld else "")

    def _owned_datasets(self) -> Iterator[Binding]:
        for row in self._api.datasets():
            if MARK in row["facets"] or self._owner.created(row):
                live = self._with_history(row)
                if live.last_marked and self._owner.owns_dataset(live):
                    yield mapping.dataset_binding(live.last_marked)

    def _owned_jobs(self) -> Iterator[Binding]:
        for job in self._api.jobs():
            mark = self._owner.mark_on(job)
            if "check" in mark:
                yield mapping.assertion_binding(mark, job)
            elif mark:
                yield mapping.job_binding(mark["table"], job)

    def _read(self, name: str) -> Live | None:
        dataset = self._api.dataset(name)
        return None if dataset is None else self._with_history(dataset)

    def _with_history(self, dataset: Body) -> Live:
        if MARK in dataset["facets"]:
            return Live(dataset, dataset["facets"])
        # Another producer's event starts a version without our mark; the dataset is still ours.
        earlier = (version["facets"] for version in self._api.versions(dataset["name"]))
        marked = (each for each in earlier if MARK in each)
        return Live(
            dataset, max(marked, key=lambda each: each[MARK].get(WRITTEN_AT, ""), default={})
        )

    def _published(self, dataset: Body) -> Live:
        live = self._read(dataset["name"])
        if live is None or live.dataset.get("deleted"):
            # Naming it in a run would bring it back.
            raise Unavailable(f"{dataset['name']} was removed from Marquez during this publish")
        return live


def _has_completed(job: Body, run: Body) -> bool:
    latest = job["latestRun"] or {}
    return (latest.get("id"), latest.get("state")) == (run["run"]["runId"], "COMPLETED") and bool(
        latest.get("jobVersion")  # made last, so it is missing if the event was cut short
    )


def _undisturbed(read: Body, live: Live) -> Body:
    documented = facets(documentation={"description": live.dataset["description"] or ""})
    return read | {"facets": read["facets"] | documented}


def _left_behind(ours: Body, live: Live) -> str:
    """What a change of columns leaves in Marquez, or takes from a steward, that we cannot mend."""
    notes = []
    names = {column["name"] for column in ours["facets"]["provisa_table"].get("columns", ())}
    if removed := [column["name"] for column in live.our_columns if column["name"] not in names]:
        notes.append(
            f"removed {', '.join(removed)}, but Marquez cannot forget: its event log, the "
            "dataset's earlier versions and any lineage edges still name what was removed"
        )
    types = {field["name"]: field["type"] for field in ours["facets"]["schema"]["fields"]}
    notes += [
        f"{field['name']} changed type, so Marquez dropped its tags ({', '.join(field['tags'])})"
        for field in live.dataset["fields"]
        if field["tags"] and types.get(field["name"], field["type"]) != field["type"]
    ]
    return "; ".join(notes)


def _edges_remain(edges: set[tuple[str, str, str, str]]) -> str:
    listed = ", ".join(f"{table}.{column} → {into}" for _, table, column, into in sorted(edges))
    return f"Marquez cannot withdraw a column lineage edge, and still shows {listed}"
