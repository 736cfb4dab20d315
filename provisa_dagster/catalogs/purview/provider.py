"""The `purview` provider."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import ClassVar

from provisa_dagster.catalogs.atlas import classifications, mapping, terms
from provisa_dagster.catalogs.atlas.names import Names
from provisa_dagster.catalogs.atlas.ownership import Owner
from provisa_dagster.catalogs.atlas.provider import LIMITS
from provisa_dagster.catalogs.atlas.settings import data_map_root
from provisa_dagster.catalogs.protocol import BatchLimit, Client, Item, Skipped
from provisa_dagster.catalogs.purview.ids import PRODUCT, Ids
from provisa_dagster.catalogs.purview.mapping import Mapping
from provisa_dagster.catalogs.purview.settings import PurviewSettings
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.snapshot.types import Snapshot


class PurviewProvider:
    title: ClassVar[str] = "Microsoft Purview"
    catalog_settings: ClassVar[type[CatalogSettings]] = PurviewSettings
    target_settings: ClassVar[type[TargetSettings]] = TargetSettings
    reads_back: ClassVar[bool] = True

    def __init__(self, destination: Destination[PurviewSettings, TargetSettings]) -> None:
        self._settings = destination.catalog
        self._owner = Owner(destination.org, Names(destination.namespace), destination.target.adopt)
        self._ids = Ids(destination.org, destination.namespace)
        self.address = data_map_root(self._settings.endpoint)
        # A product takes a request for each member, so each gets a connection of its own.
        self.limits = replace(LIMITS, by_kind={**LIMITS.by_kind, PRODUCT: BatchLimit()})

    def items(self, snapshot: Snapshot) -> Iterator[Item | Skipped]:
        names, glossary = self._owner.names, self._settings.glossary
        yield from classifications.items(snapshot)
        yield from mapping.items(snapshot, names)
        if glossary != "unified_catalog":
            yield from terms.items(snapshot, names, terms.DATA_MAP_RELATIONS)
        unified_terms = () if glossary == "data_map" else snapshot.terms
        yield from Mapping(snapshot, names, self._ids).items(unified_terms)

    def connect(self) -> AbstractContextManager[Client]:
        # Imported here, so that planning pays for neither httpx nor msal.
        from provisa_dagster.catalogs.purview.client import purview_client

        return purview_client(self._settings, self._owner, self._ids)
