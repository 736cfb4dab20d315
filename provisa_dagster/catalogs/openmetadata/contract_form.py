"""An ODCS contract in the form that OpenMetadata's importer takes, which is not the standard's."""

import json
from math import ceil

from provisa_dagster.catalogs.openmetadata.marks import escaped
from provisa_dagster.catalogs.openmetadata.names import spell
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.standards.bitol import stated

ENTITY_STATUS = {
    "proposed": "Draft",
    "draft": "Draft",
    "active": "Approved",
    "deprecated": "Deprecated",
    "retired": "Archived",
}


def importable(contract: Body) -> Body:
    """Without `team` and `customProperties`, whose shapes differ from release to release."""
    status = contract["status"].lower()
    prose = [
        text if heading == "purpose" else f"**{heading.title()}:** {text}"
        for heading, text in contract.get("description", {}).items()
    ]
    return stated(
        **{key: contract[key] for key in ("apiVersion", "kind", "id", "version")},
        name=spell(contract["name"]),
        status=status if status in ENTITY_STATUS else "draft",
        description={"purpose": "\n\n".join(prose)},  # the importer keeps one text
        schema=[_element(table) for table in contract["schema"]],
        slaProperties=[
            # The shortest unit of latency there is a minute.
            {**promise, "value": str(ceil(promise["value"] / 60)), "unit": "minute"}
            for promise in contract.get("slaProperties", ())
        ],
    )


def _element(element: Body) -> Body:
    return element | stated(
        name=spell(element.get("name", "item")),
        description=escaped(element.get("description", "")),
        properties=[_element(each) for each in element.get("properties", ())],
        items=_element(element["items"]) if "items" in element else None,
        quality=[
            rule | {"implementation": json.dumps(rule["implementation"], ensure_ascii=False)}
            if "implementation" in rule
            else rule
            for rule in element.get("quality", ())
        ],
    )
