"""What Marquez stores, and what an event does to it."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime


@dataclass(eq=False)
class Version:
    id: str
    lifecycle: str
    columns: dict = field(default_factory=dict)
    """The keys of its rows in `Dataset.columns`, in order. They are only ever added to."""
    facets: dict = field(default_factory=dict)
    """By name: the newest event's time, and the facet as JSON text, which is far smaller."""


@dataclass(eq=False)
class Dataset:
    namespace: str
    name: str
    source: str
    description: str | None = None
    deleted: bool = False
    hidden: bool = False
    current: Version | None = None
    versions: dict = field(default_factory=dict)
    columns: dict = field(default_factory=dict)
    """Descriptions by name and type. All versions share these rows."""
    column_tags: dict = field(default_factory=lambda: defaultdict(set))
    tags: set = field(default_factory=set)
    edges: dict = field(default_factory=dict)
    """Into it, by `(column, namespace, dataset, field)`. Nothing removes one."""


@dataclass(eq=False)
class Run:
    id: str
    state: str = "NEW"
    ended_at: str | None = None
    facets: dict = field(default_factory=dict)
    inputs: dict = field(default_factory=dict)
    """The dataset of each version that it read."""
    outputs: dict = field(default_factory=dict)


@dataclass(eq=False)
class Job:
    namespace: str
    name: str
    description: str | None = None
    hidden: bool = False
    facets: dict = field(default_factory=dict)
    runs: dict = field(default_factory=dict)
    """The last to change state comes last."""


@dataclass
class Namespace:
    datasets: dict = field(default_factory=dict)
    jobs: dict = field(default_factory=dict)
    _listing: list | None = None

    def listing(self):
        if self._listing is None:
            shown = (each for each in self.datasets.values() if not each.hidden)
            self._listing = sorted(shown, key=lambda each: each.name)
        return self._listing

    def set_hidden(self, dataset, hidden):
        dataset.hidden, self._listing = hidden, None


@dataclass
class State:
    namespaces: dict = field(default_factory=lambda: defaultdict(Namespace))
    runs: dict = field(default_factory=dict)
    """By id, each with its job."""
    events: int = 0

    def apply(self, event):
        self.events += 1
        at = datetime.fromisoformat(event["eventTime"])
        if event["schemaURL"].endswith("/DatasetEvent"):
            dataset, version = self._mention(event["dataset"], at)
            dataset.current = version
        else:
            self._run(event, at)

    def _run(self, event, at):
        namespace, name, run_id = (
            event["job"]["namespace"],
            event["job"]["name"],
            event["run"]["runId"],
        )
        job = self.namespaces[namespace].jobs.setdefault(name, Job(namespace, name))
        job.hidden = False
        run = job.runs[run_id] = job.runs.pop(run_id, None) or Run(run_id)
        self.runs[run_id] = job, run
        run.state = _ENDINGS.get(event.get("eventType"), "RUNNING")
        job.description = event["job"].get("facets", {}).get("documentation", {}).get("description")
        run.facets |= event["run"].get("facets", {})
        for described in event.get("inputs", ()):
            dataset, version = self._mention(described, at, run_id, reads=True)
            dataset.current, run.inputs[version] = version, dataset
        for described in event.get("outputs", ()):
            dataset, version = self._mention(described, at, run_id)
            run.outputs[version] = dataset
            dataset.edges |= _edges(described.get("facets", {}), run)
        if run.state != "RUNNING":
            run.ended_at = at.isoformat()
            job.facets |= event["job"].get("facets", {})
            for version, dataset in run.outputs.items():
                dataset.current = version

    def _mention(self, described, at, run_id=None, *, reads=False):
        facets, name = described.get("facets", {}), described["name"]
        source = facets.get("dataSource", {}).get("name", "default")
        lifecycle = facets.get("lifecycleStateChange", {}).get("lifecycleStateChange", "")
        namespace = self.namespaces[described["namespace"]]
        dataset = namespace.datasets.setdefault(name, Dataset(described["namespace"], name, source))
        namespace.set_hidden(dataset, False)
        dataset.description = facets.get("documentation", {}).get("description")
        dataset.deleted = lifecycle == "DROP"
        columns = {
            (each["name"], each.get("type")): each.get("description")
            for each in facets.get("schema", {}).get("fields", ())
        }
        dataset.columns |= columns
        identity = (source, tuple(columns.items()), lifecycle, run_id)
        version = (reads and dataset.current) or dataset.versions.setdefault(
            identity, Version(f"version-{self.events}", lifecycle)
        )
        version.columns |= dict.fromkeys(columns)
        for key, facet in (facets | described.get("inputFacets", {})).items():
            if key not in version.facets or version.facets[key][0] <= at:
                version.facets[key] = (at, json.dumps(facet))
        return dataset, version


def _edges(facets, run):
    """An edge with an end that is not there is dropped without a word."""
    written = {each["name"] for each in facets.get("schema", {}).get("fields", ())}
    read = {
        (dataset.namespace, dataset.name, name)
        for version, dataset in run.inputs.items()
        for name, _ in version.columns
    }
    return {
        (column, *origin): {key: lineage.get(key) for key in _EDGE_KEYS}
        for column, lineage in facets.get("columnLineage", {}).get("fields", {}).items()
        for each in lineage["inputFields"]
        if column in written
        and (origin := (each["namespace"], each["name"], each["field"])) in read
    }


_ENDINGS = {"COMPLETE": "COMPLETED", "FAIL": "FAILED"}
_EDGE_KEYS = ("transformationDescription", "transformationType")
