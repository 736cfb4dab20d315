"""Parts of a snapshot as plain JSON, for catalogs that have no type of their own for them."""

from typing import Any

from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Junction, Part, Relationship, Signal, Snapshot, Table

Json = dict[str, Any]


def stated(**values: object) -> Json:
    return {key: value for key, value in values.items() if value not in (None, "", [])}


def part_facts(part: Part) -> Json:
    return stated(
        name=part.name,
        type=part.type,
        alias=part.alias,
        description=part.description,
        fields=[part_facts(each) for each in part.parts],
    )


def domain_facts(snapshot: Snapshot, table: Table) -> Json:
    domain = snapshot.domain_named[table.domain]
    return stated(
        id=domain.id,
        uri=domain.uri,
        description=domain.description,
        parent=domain.parent,
        steward=domain.steward,
        pending=domain.pending,
    )


def product_facts(snapshot: Snapshot, table: Table) -> Json:
    product = snapshot.product_named.get(table.product or "")
    if product is None:
        return {}
    return stated(
        id=product.id,
        uri=product.uri,
        name=product.name,
        purpose=product.purpose,
        limitations=product.limitations,
        usage=product.usage,
        version=product.version,
        status=product.status,
        sla=product.sla,
        support=product.support,
        supportContact=product.support_contact,
        ownerRole=product.owner_role,
        teamRole=product.team_role,
        documentationUrl=product.documentation_url,
        tags=[tag.label for tag in product.tags],
    )


def relationship_facts(relationship: Relationship) -> Json:
    return stated(
        id=relationship.id,
        uri=relationship.uri,
        kind=relationship.kind,
        sourceColumns=list(relationship.source_columns),
        target=relationship.target,
        targetColumns=list(relationship.target_columns),
        cardinality=relationship.cardinality,
        alias=relationship.alias,
        owner=relationship.owner,
        version=relationship.version,
        needsReview=relationship.needs_review,
        via=relationship.via and _junction(relationship.via),
        tags=[tag.label for tag in relationship.tags],
    )


def _junction(via: Junction) -> Json:
    return stated(
        table=via.table,
        sourceColumns=list(via.source_columns),
        targetColumns=list(via.target_columns),
        typeColumn=via.type_column,
        typeValue=via.type_value,
    )


def signal_facts(signal: Signal) -> Json:
    return stated(asset=signal.asset, column=signal.column) | {
        "signal": signal.signal,
        "ruleId": signal.rule_id,
        "restrictedRoles": list(signal.restricted_roles),
        "exemptRoles": list(signal.exempt_roles),
    }


def mentioned_by_relationship(relationship: Json) -> set[str]:
    named = {mentions.relationship(relationship["id"])}
    if target := relationship.get("target"):
        named |= mentions.table_with_columns(target, relationship.get("targetColumns", ()))
    if via := relationship.get("via"):
        columns = [*via.get("sourceColumns", ()), *via.get("targetColumns", ())]
        columns += [via["typeColumn"]] if "typeColumn" in via else []
        named |= mentions.table_with_columns(via["table"], columns)
    return named
