"""DataHub as its web app shows it, and what stewards and crawlers do there."""

import json
from datetime import UTC, datetime
from urllib.parse import quote, unquote

from tests.servers.datahub.steward import Steward
from tests.servers.view import (
    Assertion,
    CatalogView,
    Column,
    Edge,
    Product,
    Relationship,
    Run,
    Signal,
    Table,
    observer,
)

_SCROLL = """query($input: ScrollAcrossEntitiesInput!) {
  scrollAcrossEntities(input: $input) { nextScrollId searchResults { entity { urn } } }
}"""
_TYPES = {
    "dataset": "DATASET",
    "tag": "TAG",
    "domain": "DOMAIN",
    "dataProduct": "DATA_PRODUCT",
    "glossaryNode": "GLOSSARY_NODE",
    "glossaryTerm": "GLOSSARY_TERM",
    "assertion": "ASSERTION",
}


def field_urn(dataset, path):
    path = "".join(quote(each) if each in ",()␟" else each for each in path)
    return f"urn:li:schemaField:({dataset},{path})"


class DataHubView(Steward, CatalogView):
    def __init__(self, place):
        super().__init__(place)
        token = place.catalog.get("api_key") or place.catalog.get("token")
        headers = {"X-RestLi-Protocol-Version": "2.0.0"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        self._http = observer(place.catalog["endpoint"], headers=headers)
        self._prefix = f"{place.namespace}."

    def close(self):
        self._http.close()

    # Any entity.

    def aspects(self, urn):
        return self._read(urn.split(":")[2], [urn]).get(urn, {})

    def put(self, urn, **aspects):
        proposals = [
            {
                "entityType": urn.split(":")[2],
                "entityUrn": urn,
                "changeType": "UPSERT",
                "aspectName": name,
                "aspect": {"contentType": "application/json", "value": json.dumps(value)},
            }
            for name, value in aspects.items()
        ]
        self._post(
            "/aspects?action=ingestProposalBatch", {"proposals": proposals, "async": "false"}
        )

    def append(self, urn, aspect, name, entry, **more):
        """As the web app adds to a list: it writes the whole aspect back."""
        held = self.aspects(urn).get(aspect, {})
        self.put(urn, **{aspect: held | {name: [*held.get(name, ()), entry]} | more})

    def delete(self, urn):
        self._post("/entities?action=delete", {"urn": urn})

    def entities(self, entity, *, removed=False):
        rule = {"field": "urn", "condition": "CONTAIN", "values": [self._prefix]}
        asked = {"types": [_TYPES[entity]], "query": "*", "count": 500}
        asked |= {"orFilters": [{"and": [rule]}], "searchFlags": {"includeSoftDeleted": removed}}
        found = {}
        while asked.get("scrollId", True):
            answer = self._post("/api/graphql", {"query": _SCROLL, "variables": {"input": asked}})
            page = answer["data"]["scrollAcrossEntities"]
            found |= self._read(entity, [hit["entity"]["urn"] for hit in page["searchResults"]])
            asked["scrollId"] = page["nextScrollId"]
        return found

    def _read(self, entity, urns):
        rows = self._post(f"/openapi/v3/entity/{entity}/batchGet", [{"urn": urn} for urn in urns])
        return {row.pop("urn"): {name: each["value"] for name, each in row.items()} for row in rows}

    def _post(self, path, body):
        response = self._http.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    # What the suite reads.

    def tables(self):
        return [self._table(urn, held) for urn, held in self.entities("dataset").items()]

    def text(self):
        held = [self.entities(entity, removed=True) for entity in _TYPES]
        return json.dumps(held, ensure_ascii=False)

    def lineage(self):
        return [
            Edge(*self._column_in(source), *self._column_in(target))
            for held in self.entities("dataset").values()
            for entry in held.get("upstreamLineage", {}).get("fineGrainedLineages", ())
            for source in entry["upstreams"]
            for target in entry["downstreams"]
        ]

    def relationships(self):
        return [
            Relationship(each["source"], each["target"])
            for held in self.entities("dataset").values()
            for properties in [held["datasetProperties"].get("customProperties", {})]
            for each in json.loads(properties.get("provisaRelationships", "[]"))
        ]

    def terms(self):
        return [held["glossaryTermInfo"]["name"] for held in self.entities("glossaryTerm").values()]

    def products(self):
        return [
            Product(
                product["customProperties"]["provisaId"],
                frozenset(self._name(each["destinationUrn"]) for each in product.get("assets", ())),
            )
            for held in self.entities("dataProduct").values()
            for product in [held["dataProductProperties"]]
        ]

    def assertions(self):
        found = []
        for urn, held in self.entities("assertion").items():
            info = held["assertionInfo"]
            about = info["customAssertion"]
            column = self._column_in(about["field"])[1] if "field" in about else None
            runs = tuple(sorted(map(_run, self.run_events(urn))))
            found.append(
                Assertion(self._name(about["entity"]), column, info["description"], urn, runs)
            )
        return found

    def run_events(self, urn):
        asked = {"urn": urn, "entity": "assertion", "aspect": "assertionRunEvent", "limit": 1000}
        values = self._post("/aspects?action=getTimeseriesAspectValues", asked)["value"]["values"]
        return [json.loads(each["aspect"]["value"]) for each in values]

    def _table(self, urn, held):
        edits = held.get("editableSchemaMetadata", {}).get("editableSchemaFieldInfo", ())
        shown = {each["fieldPath"]: each.get("description") for each in edits}
        fields = held.get("schemaMetadata", {}).get("fields", ())
        columns = [field for field in fields if "provisaPart" not in field.get("jsonProps", "")]
        edited = held.get("editableDatasetProperties", {}).get("description")
        properties = held.get("datasetProperties", {})
        return Table(
            name=properties.get("qualifiedName") or self._name(urn),
            id=urn,
            description=edited or properties.get("description"),
            columns=tuple(
                Column(
                    c["fieldPath"],
                    c["nativeDataType"],
                    shown.get(c["fieldPath"]) or c.get("description"),
                    self._tags(c),
                )
                for c in columns
            ),
            signals=tuple(signal for each in (held, *columns) for signal in self._signals(each)),
            tags=self._tags(held),
            owners=tuple(
                each["owner"].split(":", 3)[3]
                for each in held.get("ownership", {}).get("owners", ())
            ),
        )

    def _labels(self, holder):
        for entry in holder.get("globalTags", {}).get("tags", ()):
            yield entry["tag"].removeprefix("urn:li:tag:").removeprefix(self._prefix), entry

    def _tags(self, holder):
        names = (name for name, _ in self._labels(holder) if not name.startswith("signal."))
        return tuple(unquote(name.removeprefix("tag.")) for name in names)

    def _signals(self, holder):
        return [
            Signal(
                name.removeprefix("signal."),
                rule["ruleId"],
                frozenset(rule["restrictedRoles"]),
                frozenset(rule["exemptRoles"]),
                holder.get("fieldPath"),
            )
            for name, entry in self._labels(holder)
            if name.startswith("signal.")
            for rule in json.loads(entry["context"])["provisa"]
        ]

    def _name(self, dataset):
        return unquote(dataset.split(",")[1].removeprefix(self._prefix))

    def _column_in(self, field):
        name, path = self._name(field), field[:-1].rpartition(",")[2]
        for each in ",()␟":
            path = path.replace(quote(each), each)
        return name, path


def _run(event):
    result = event["result"]
    metric = result["nativeResults"].get("metric")
    at = datetime.fromtimestamp(event["timestampMillis"] / 1000, UTC)
    return Run(at, result["type"] == "SUCCESS", metric and float(metric), result.get("externalUrl"))
