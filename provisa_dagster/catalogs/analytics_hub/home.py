"""One org's part of a project, and the labels that mark what is ours there. Pure."""

from dataclasses import dataclass

from provisa_dagster.catalogs.analytics_hub.names import Dataset, TableName, identifier
from provisa_dagster.catalogs.google.labels import held, holding
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.snapshot.types import Address

MARK_PREFIX = "provisa-dagster-"
"""Starts each label of our mark."""


@dataclass(frozen=True, slots=True)
class Home:
    engine_project: str
    project: str
    """Of the products' datasets and the exchange."""
    location: str
    exchange: str
    org: str
    namespace: str
    adopt: bool

    def dataset(self, dataset_id: str) -> Dataset:
        return Dataset(self.project, dataset_id)

    def dataset_for(self, product: str) -> Dataset:
        """The product's listing has the same id."""
        return self.dataset(identifier(f"{self.namespace}_{product}"))

    def stored_at(self, address: Address) -> TableName:
        return TableName(address.database or self.engine_project, address.schema, address.name)

    @property
    def exchanges(self) -> str:
        return f"projects/{self.project}/locations/{self.location}/dataExchanges"

    @property
    def signature(self) -> dict[str, str]:
        return {"org": self.org, "namespace": self.namespace}

    def mark(self, **facts: str) -> dict[str, str]:
        return labels_for(**self.signature, **facts)

    def owns(self, resource: Body) -> bool:
        return all(fact(resource, name) == value for name, value in self.signature.items())

    def is_anothers(self, resource: Body) -> bool:
        return bool(fact(resource, "org")) and not self.owns(resource)


def labels_for(**facts: str) -> dict[str, str]:
    parts = (holding(MARK_PREFIX + name, text) for name, text in facts.items())
    return {key: value for part in parts for key, value in part.items()}


def fact(resource: Body, name: str) -> str:
    """What a dataset's or a table's mark says under that name; empty if nothing."""
    return held(resource.get("labels", {}), MARK_PREFIX + name)
