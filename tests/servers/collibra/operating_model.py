"""The types, statuses and roles of a tenant whose admin has followed our docs."""

import uuid

# Collibra's own ids where it documents them. The rest are arbitrary, as they are to our client.
_NUMBERS = {
    "Table": 31007,
    "Column": 31008,
    "Physical Data Dictionary": 30011,
    "Data Product Catalog": 50010,
    "Description": 3114,
    "Definition": 202,
    "Technical Data Type": 219,
    "Schema contains Table": 7043,
    "Column is part of Table": 7042,
    "Business Asset represents Data Asset": 7038,
    "Data Product exposes data as Data Product Port": 50040,
    "Data Product Port is implemented as Table": 50042,
}
PARENT_TYPE = {
    "Asset": None,
    "Business Asset": "Asset",
    "Data Asset": "Asset",
    "Technology Asset": "Asset",
    "Data Element": "Data Asset",
    "Database": "Technology Asset",
    "Schema": "Data Asset",
    "Table": "Data Asset",
    "Database View": "Table",
    "Column": "Data Element",
    "Business Term": "Business Asset",
    "Data Product": "Business Asset",
    "Data Product Port": "Business Asset",
}
DOMAIN_TYPES = {
    "Physical Data Dictionary": {"Schema", "Table", "Database View", "Column"},
    "Technology Asset Domain": {"Database"},
    "Glossary": {"Business Term"},
    "Data Product Catalog": {"Data Product", "Data Product Port"},
}
_RELATIONS = (
    ("Technology Asset", "has", "Schema"),
    ("Schema", "contains", "Table"),
    ("Column", "is part of", "Table"),
    ("Data Element", "targets", "Data Element"),
    ("Business Asset", "represents", "Data Asset"),
    ("Asset", "specializes", "Asset"),
    ("Asset", "related to", "Asset"),
    ("Business Asset", "groups", "Business Asset"),
    ("Business Term", "synonym of", "Business Term"),
    ("Data Product", "exposes data as", "Data Product Port"),
    ("Data Product Port", "is implemented as", "Table"),
)
_OURS = ("Mark", "Details", "Governance", "Relationships", "Transforms", "Role")


def id_of(name):
    if name in _NUMBERS:
        return f"00000000-0000-0000-0000-{_NUMBERS[name]:012d}"
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))


def _named(names, **more):
    return {id_of(name): {"id": id_of(name), "name": name, **more} for name in names}


def _relation_type(head, role, tail):
    return {
        "id": id_of(f"{head} {role} {tail}"),
        "role": role,
        "sourceType": {"id": id_of(head), "name": head},
        "targetType": {"id": id_of(tail), "name": tail},
    }


def operating_model():
    plain = ["Technical Data Type", *(f"Provisa {name}" for name in _OURS)]
    return {
        "assetTypes": _named(PARENT_TYPE),
        "domainTypes": _named(DOMAIN_TYPES),
        "attributeTypes": {
            **_named(["Description", "Definition"], stringType="RICH_TEXT"),
            **_named(plain, stringType="PLAIN_TEXT"),
            **_named(["Column Position"], resourceType="NumericAttributeType"),
        },
        "relationTypes": {row["id"]: row for row in (_relation_type(*r) for r in _RELATIONS)},
        "statuses": _named(["Candidate", "Accepted", "Under Review", "Missing from source"]),
        "roles": _named(["Owner", "Business Steward", "Stakeholder"], permissions=[]),
    }
