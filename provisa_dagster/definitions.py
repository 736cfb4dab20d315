"""The code location: every org of the orgs file."""

import dagster as dg

from provisa_dagster.assets.graph import publishing_definitions
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.listing import orgs_file, read_orgs
from provisa_dagster.orgs.outline import outline_of
from provisa_dagster.resources.catalogs import OrgDirectory


@dg.definitions
def defs() -> dg.Definitions:
    loaders = {name: OrgLoader(org) for name, org in read_orgs(orgs_file()).items()}
    outlines = [outline_of(name, loader) for name, loader in loaders.items()]
    return publishing_definitions(outlines, OrgDirectory(loaders.__getitem__))
