from collections.abc import Sequence

import dagster as dg

from provisa_dagster.orgs.outline import Outline


def readback_definitions(outlines: Sequence[Outline]) -> dg.Definitions:
    return dg.Definitions()
