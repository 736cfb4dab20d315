"""Marquez's routes and refusals, as version 0.51.1 was seen to answer."""

import json
import re
from datetime import datetime

from tests.servers.fake import FakeServer, Refusal, Response, route
from tests.servers.harness import settings_for
from tests.servers.openlineage.state import State

_NAMESPACE = "/api/v1/namespaces/{namespace}"
_DATASET = _NAMESPACE + "/datasets/{name}"
_JOB = _NAMESPACE + "/jobs/{name}"
_NUL = re.compile(rb"(?<!\\)(\\\\)*\\u0000")
_REQUIRED_IN_FACET = {"documentation": ["description"], "schema": [], "dataSource": []}
_LONGEST_NAME = 255
_ROWS_WITH_FACETS = 10


class FakeMarquez(FakeServer):
    """Marquez itself asks for no credential, so this is one behind a proxy that does."""

    def empty_state(self):
        return State()

    def settings(self):
        return settings_for("openlineage", endpoint=self.url, api_key=self.secret)

    @route("POST", "/api/v1/lineage")
    def take_event(self, request):
        event = json.loads(request.body, object_hook=_without_nulls)
        try:
            datetime.strptime(event["eventTime"][:19], "%Y-%m-%dT%H:%M:%S")
        except (KeyError, ValueError):
            return Response(500, {"code": 400, "message": "Unable to process JSON"})
        if missing := list(_missing(event)):
            return Response(422, {"errors": [f"{key} must not be null" for key in missing]})
        if (b"\\u0000" in request.body and _NUL.search(request.body)) or _overflows(event):
            return Response(500, b"<html>Error 500</html>", {"Content-Type": "text/html"})
        self.state.apply(event)
        return Response(201)

    @route("GET", "/api/v1/namespaces")
    def list_namespaces(self, request):
        return {"namespaces": [{"name": name} for name in _page(request, [*self.state.namespaces])]}

    @route("GET", _NAMESPACE + "/datasets")
    def list_datasets(self, request, namespace):
        listing = self._namespace(namespace).listing()
        page = enumerate(_page(request, listing))
        rows = [_shown(each, with_facets=row < _ROWS_WITH_FACETS) for row, each in page]
        return {"datasets": rows, "totalCount": len(listing)}

    @route("GET", _DATASET)
    def get_dataset(self, request, namespace, name):
        return _shown(self._dataset(namespace, name))

    @route("DELETE", _DATASET)
    def hide_dataset(self, request, namespace, name):
        dataset = self._dataset(namespace, name)
        self._namespace(namespace).set_hidden(dataset, True)
        return _shown(dataset)

    @route("GET", _DATASET + "/versions")
    def list_versions(self, request, namespace, name):
        dataset = self._dataset(namespace, name)
        versions = [*reversed(dataset.versions.values())]
        rows = [
            {"fields": _columns(dataset, each), "facets": _facets(each)}
            for each in _page(request, versions)
        ]
        return {"versions": rows, "totalCount": len(versions)}

    @route("POST", _DATASET + "/tags/{tag}")
    def tag_dataset(self, request, namespace, name, tag):
        dataset = self._dataset(namespace, name)
        dataset.tags.add(tag)
        return _shown(dataset)

    @route("POST", _DATASET + "/fields/{column}/tags/{tag}")
    def tag_column(self, request, namespace, name, column, tag):
        dataset = self._dataset(namespace, name)
        rows = [row for row in dataset.columns if row[0] == column]
        if len(rows) != 1:  # a column that has had two types cannot be tagged again
            raise Refusal(500 if rows else 404, f"Field '{column}' cannot be tagged.")
        dataset.column_tags[rows[0]].add(tag.upper())
        return _shown(dataset)

    @route("GET", _NAMESPACE + "/jobs")
    def list_jobs(self, request, namespace):
        jobs = [job for job in self._namespace(namespace).jobs.values() if not job.hidden]
        return {"jobs": [_job(each) for each in _page(request, jobs)], "totalCount": len(jobs)}

    @route("GET", _JOB)
    def get_job(self, request, namespace, name):
        return _job(_visible("Job", self._namespace(namespace).jobs, name))

    @route("GET", _JOB + "/runs")
    def list_runs(self, request, namespace, name):
        job = _visible("Job", self._namespace(namespace).jobs, name)
        runs = _page(request, [*reversed(job.runs.values())])
        return {"runs": [_run(job, run) for run in runs], "totalCount": len(job.runs)}

    @route("GET", "/api/v1/jobs/runs/{run_id}")
    def get_run(self, request, run_id):
        if run_id not in self.state.runs:
            raise Refusal(404, f"Run '{run_id}' not found.")
        return _run(*self.state.runs[run_id])

    @route("DELETE", _JOB)
    def hide_job(self, request, namespace, name):
        job = _visible("Job", self._namespace(namespace).jobs, name)
        job.hidden = True
        return _job(job)

    @route("GET", "/api/v1/events/lineage")
    def count_events(self, request):
        return {"totalCount": self.state.events}

    def _namespace(self, name):
        if name not in self.state.namespaces:
            raise Refusal(404, f"Namespace '{name}' not found.")
        return self.state.namespaces[name]

    def _dataset(self, namespace, name):
        return _visible("Dataset", self._namespace(namespace).datasets, name)


def _without_nulls(values):
    return {key: value for key, value in values.items() if value is not None}


def _datasets_in(event):
    single = [event["dataset"]] if "dataset" in event else []
    return [*single, *event.get("inputs", ()), *event.get("outputs", ())]


def _missing(event):
    about_a_dataset = event.get("schemaURL", "").endswith("/DatasetEvent")
    required = ["producer", *(["dataset"] if about_a_dataset else ["run", "job"])]
    yield from (key for key in required if key not in event)
    for dataset in _datasets_in(event):
        yield from (f"dataset.{key}" for key in ("namespace", "name") if key not in dataset)
        for name, facet in dataset.get("facets", {}).items():
            if name in _REQUIRED_IN_FACET:
                keys = ["_producer", "_schemaURL", *_REQUIRED_IN_FACET[name]]
                yield from (f"{name}.{key}" for key in keys if key not in facet)


def _overflows(event):
    texts = []
    for dataset in _datasets_in(event):
        facets = dataset.get("facets", {})
        texts += [each["name"] for each in (dataset, *facets.get("schema", {}).get("fields", ()))]
        for lineage in facets.get("columnLineage", {}).get("fields", {}).values():
            texts.append(lineage.get("transformationType", ""))
    return any(len(text) > _LONGEST_NAME for text in texts)


def _page(request, rows):
    offset = int(request.query.get("offset", 0))
    return rows[offset : offset + int(request.query.get("limit", 100))]


def _visible(kind, things, name):
    if name not in things or things[name].hidden:
        raise Refusal(404, f"{kind} '{name}' not found.")
    return things[name]


def _facets(version):
    return {key: json.loads(text) for key, (_, text) in version.facets.items()}


def _columns(dataset, version):
    return [
        {
            "name": row[0],
            "type": row[1],
            "description": dataset.columns[row],
            "tags": sorted(dataset.column_tags.get(row, ())),
        }
        for row in version.columns
    ]


def _shown(dataset, *, with_facets=True):
    version, into = dataset.current, {}
    for (column, namespace, name, field), how in dataset.edges.items():
        origin = {"namespace": namespace, "dataset": name, "field": field}
        into.setdefault(column, []).append(origin | how)
    return {
        "namespace": dataset.namespace,
        "name": dataset.name,
        "sourceName": dataset.source,
        "description": dataset.description,
        "deleted": dataset.deleted,
        "tags": sorted(dataset.tags),
        "currentVersion": version and version.id,
        "lastLifecycleState": version and version.lifecycle,
        "fields": _columns(dataset, version) if version else [],
        "facets": _facets(version) if version and with_facets else {},
        "columnLineage": [{"name": key, "inputFields": each} for key, each in into.items()] or None,
    }


def _run(job, run):
    return {
        "id": run.id,
        "state": run.state,
        "endedAt": run.ended_at,
        "facets": run.facets,
        "jobVersion": {"name": job.name} if run.state != "RUNNING" else None,
    }


def _job(job):
    runs = [*reversed(job.runs.values())][:10]
    shown = [_run(job, run) for run in runs]
    return {
        "namespace": job.namespace,
        "name": job.name,
        "description": job.description,
        "facets": job.facets,
        "inputs": _named(runs[0].inputs.values()),
        "outputs": _named(runs[0].outputs.values()),
        "latestRun": shown[0],
        "latestRuns": shown,
    }


def _named(datasets):
    return [{"namespace": each.namespace, "name": each.name} for each in dict.fromkeys(datasets)]
