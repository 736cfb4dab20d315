"""What a PUT does, which depends on whether a bot or a person sends it."""

from tests.servers.openmetadata import rules
from tests.servers.openmetadata.rules import KINDS, require
from tests.servers.openmetadata.state import copied

_ODCS_STATUS = {
    "proposed": "Draft",
    "draft": "Draft",
    "active": "Approved",
    "deprecated": "Deprecated",
    "retired": "Archived",
}
_LOGICAL_TYPES = [
    "string",
    "date",
    "timestamp",
    "time",
    "number",
    "integer",
    "object",
    "array",
    "boolean",
]


def put(catalog, kind, request, account):
    """The entity, and whether it is new."""
    entity = _requested(catalog, kind, copied(request))
    return _upsert(catalog, entity, account)


def import_contract(catalog, table, odcs, mode, account):
    for key in ("apiVersion", "kind", "id", "version", "status"):
        require(odcs.get(key), f"Missing required ODCS fields: {key}")
    require(odcs["status"] in _ODCS_STATUS, f"Invalid status {odcs['status']}")
    require(isinstance(odcs.get("team", []), list), "Cannot deserialize team")
    for promise in odcs.get("slaProperties", ()):
        require(isinstance(promise["value"], str), "Cannot deserialize an SLA value")
        require(promise["unit"] in ("minute", "hour", "day"), "Invalid latency unit")
    (described,) = odcs["schema"]
    _check_element(described)
    columns = {column["name"] for column in table["columns"]}
    for each in described.get("properties", ()):
        require(each["name"] in columns, f"Field {each['name']} does not exist in the table")
    existing = catalog.contract_of(table) or {}
    contract = {
        "type": "dataContract",
        "holder": table["id"],
        "name": existing.get("name") or odcs["name"],
        "description": odcs.get("description", {}).get("purpose"),
        "entityStatus": _ODCS_STATUS[odcs["status"]],
        "schema": [_contract_column(each) for each in described.get("properties", ())],
        "sla": odcs.get("slaProperties") or (existing.get("sla") if mode != "replace" else None),
    }
    return _upsert(catalog, contract, account)


def exported_contract(contract, table):
    status = {entity: odcs for odcs, entity in _ODCS_STATUS.items()}[contract["entityStatus"]]
    properties = [
        {"name": each["name"], "physicalType": each["dataTypeDisplay"]}
        for each in contract["schema"]
    ]
    return {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": contract["id"],
        "name": contract["name"],
        "version": str(contract["version"]),
        "status": status,
        "description": {"purpose": contract["description"]},
        "schema": [{"name": table["name"], "logicalType": "object", "properties": properties}],
        "slaProperties": contract["sla"] or [],
    }


def _contract_column(element):
    column = {"name": element["name"], "dataTypeDisplay": element.get("physicalType", "string")}
    return column | {key: element[key] for key in ("description",) if key in element}


def _check_element(element):
    require(element.get("name"), "A schema element needs a name")
    require(element.get("logicalType", "string") in _LOGICAL_TYPES, "Invalid logicalType")
    require(isinstance(element.get("customProperties", {}), dict), "Invalid customProperties")
    for rule in element.get("quality", ()):
        require(isinstance(rule.get("implementation", ""), str), "Invalid implementation")
    for inner in (*element.get("properties", ()), *filter(None, [element.get("items")])):
        _check_element(inner)


def _requested(catalog, kind, request):
    """A request names by FQN what an entity holds by reference."""
    spec = KINDS[kind]
    rules.check_keys(request, f"name {spec.required}", f"displayName description {spec.optional}")
    entity = request | {"type": kind, "holder": None}
    if spec.container and spec.container[0] in request:
        key, holder_kind = spec.container
        entity["holder"] = catalog.live(holder_kind, entity.pop(key))["id"]
    if kind == "glossaryTerm":
        entity["glossary"] = catalog.reference(entity["holder"])
        if "parent" in entity:
            entity["holder"] = catalog.live(kind, entity.pop("parent"))["id"]
        related = (catalog.live(kind, name) for name in request.get("relatedTerms", ()))
        entity["relatedTerms"] = [{"relationType": "relatedTo", "term": x} for x in related]
    if kind == "testCase":
        entity |= _tested(catalog, request)
    for field, target in (("domains", "domain"), ("dataProducts", "dataProduct")):
        for index, name in enumerate(entity.get(field, ())):
            require(isinstance(name, str), f"Cannot deserialize {field}")
            entity[field][index] = catalog.live(target, name)
    return entity


def _tested(catalog, request):
    """The table stands in for the test suite that the server makes to hold its cases."""
    fqn, column = rules.linked(request["entityLink"])
    table = catalog.live("table", fqn)
    columns = (None, *(rules.quoted(each["name"]) for each in table["columns"]))
    require(column in columns, f"Invalid column name {column}")
    definition = catalog.live("testDefinition", request["testDefinition"])
    suits = definition["entityType"] == ("COLUMN" if column else "TABLE")
    require(suits, "The test definition is for another type of entity")
    return {"holder": table["id"], "testDefinition": catalog.reference(definition["id"])}


def add_result(catalog, case, result):
    rules.check_keys(result, "timestamp testCaseStatus testResultValue", "result")
    rules.check_enums(result)
    require(isinstance(result["timestamp"], int), "Cannot deserialize timestamp")
    for value in result["testResultValue"]:
        rules.check_keys(value, "name value", "")
        require(isinstance(value["value"], str), "Cannot deserialize a result's value")
    held = catalog.results.setdefault(case["id"], {})
    require(result["timestamp"] not in held, "Entity already exists", 409)
    held[result["timestamp"]] = result


def _upsert(catalog, entity, account):
    live = catalog.named(entity["type"], catalog.fqn_of(entity))
    if live is None:
        return catalog.save(entity, account), True
    if live["deleted"]:
        catalog.restore(live)
    live, is_bot = copied(live), catalog.named("user", account).get("isBot")
    entity |= {"id": live["id"], "deleted": False}
    _keep(entity, live, is_bot)
    for field in ("owners", "domains", "extension"):
        if field in live and not entity.get(field):
            entity[field] = live[field]
    if is_bot:
        entity |= {key: live[key] for key in ("owners", "domains", "dataProducts") if live.get(key)}
        if "extension" in entity:
            entity["extension"] = live.get("extension", {})
    return catalog.save(entity, account), False


def _keep(sent, live, is_bot):
    """A PUT never removes a label, and a bot's never changes a text that is there."""
    if live.get("tags"):
        sent["tags"] = [*live["tags"], *sent.get("tags", ())]
    if is_bot:
        sent |= {key: live[key] for key in ("description", "displayName") if live.get(key)}
    columns = {each["name"]: each for each in live.get("columns") or live.get("children") or ()}
    for column in sent.get("columns") or sent.get("children") or ():
        old = columns.get(column["name"], {})
        retyped = old.get("dataType") != column.get("dataType")
        _keep(column, old | {"tags": []} if retyped and column.get("tags") else old, is_bot)
