"""Every key that a publish reads from a model. A test holds this equal to the reader."""

from provisa_dagster.model.sections.glossary import RELATIONS
from provisa_dagster.model.sections.relationships import CARDINALITIES
from provisa_dagster.model.sections.tags import OBJECT_TYPES
from provisa_dagster.model.shape.key import Key, Kind, entries, flag, names, section, text, whole
from provisa_dagster.model.shape.tables import (
    CACHE_TTL,
    CONVENTION,
    DESCRIPTION,
    TABLE,
    TOPIC,
    VIEW,
)

SETTINGS = ("catalogs", "metadata_export", "connections")
"""Sections whose keys depend on a provider or a connector."""

_ID = text("What other entries call it.", required=True)
_TABLE_NAME = "by its business name or as source.schema.table"
_COMMAS = "Commas separate those of a composite key."

_SOURCE = {
    "id": _ID,
    "type": text("Such as `postgresql` or `snowflake`.", required=True),
    "description": DESCRIPTION,
    "cache_ttl": CACHE_TTL,
    "naming_convention": CONVENTION,
    "database": text("For BigQuery, the project.", rare=True),
}
_KAFKA_SOURCE = {
    "id": _ID,
    "description": DESCRIPTION,
    "cache_ttl": CACHE_TTL,
    "naming_convention": CONVENTION,
    "topics": entries("Each becomes a table.", TOPIC),
}
_DOMAIN = {
    "id": _ID,
    "description": DESCRIPTION,
    "parent_domain_id": text("The domain above it.", of="domains"),
    "steward": text("A role or a member; by default, the steward of the domain above."),
}
_ROLE = {
    "id": _ID,
    "domain_access": names("The domains that it reaches, or `*`."),
    "description": DESCRIPTION,
    "parent_role_id": text("The role whose grants and reach it inherits.", of="roles"),
    "capabilities": names("What it may do in the admin API."),
}
_MEMBER = {
    "id": _ID,
    "email": text("How catalogs know this person."),
    "roles": names("The roles that they hold."),
    "expires_on": text("Their last day, such as 2030-01-31, or a timestamp."),
    **dict.fromkeys(
        ("expires_at", "expires", "expiry"), text("Another spelling of `expires_on`.", rare=True)
    ),
}
_PRODUCT = {
    "id": _ID,
    "domain_id": text("The domain that it belongs to.", of="domains"),
    "name": text("Its title.", required=True),
    "publish": flag("Whether a marketplace lists it."),
    "owner_role": text("The role that owns it.", of="roles"),
    "owner": text("An older spelling of `owner_role`.", rare=True),
    "team_role": text("The role that works on it.", of="roles"),
    "purpose": text("What it is for."),
    "limitations": text("What it is not fit for."),
    "usage": text("How to use it."),
    "version": text("Its version, as text."),
    "status": text("Such as `active` or `deprecated`."),
    "sla": text("What is promised of it."),
    "support": text("How it is supported."),
    "support_contact": text("An address or a URL for help."),
    "custom_properties": section("Any other facts to publish with it.", {}),
}
_METRIC = {
    "name": _ID,
    "expression": text("An aggregate over table.column.", required=True),
    "description": DESCRIPTION,
    "visible_to": names("Who may read it. [] is everyone."),
}
_RELATIONSHIP = {
    "id": _ID,
    "source_table_id": text(f"Where it starts, {_TABLE_NAME}.", required=True),
    "source_column": text(f"The column there. {_COMMAS}", required=True),
    "target_table_id": text(f"Where it ends, {_TABLE_NAME}."),
    "target_column": text(f"The column there. {_COMMAS}"),
    "target_function_name": text("A function, in place of a target table.", rare=True),
    "cardinality": text("From source to target.", *CARDINALITIES, required=True),
    "alias": text("Its business name."),
    "owner": text("Who answers for it."),
    "version": whole("1 by default.", least=0),
    "needs_review": flag("Whether a key column has changed since it was approved."),
    "via_table": text("The junction table between the two.", rare=True),
    "via_source_column": text("The junction's column that joins the source.", rare=True),
    "via_target_column": text("The junction's column that joins the target.", rare=True),
    "via_type_column": text("The junction's column that says what a row is.", rare=True),
    "via_type_value": text("The value of that column for this relationship.", rare=True),
}
_ROW_RULE = {
    "role_id": text("The role that it restricts.", of="roles"),
    "table_id": text(f"The table that it filters, {_TABLE_NAME}."),
    "domain_id": text("Or the domain whose tables it filters.", of="domains"),
    "tag_id": text("Or the tag whose tables it filters.", of="tags"),
    "action_name": text("Or a function. Such a rule is skipped.", rare=True),
    "filter": text("The condition that rows must meet. It is never published."),
}
_TAG = {
    "id": _ID,
    "description": DESCRIPTION,
    "applies_to": names(f"What may have it: {', '.join(OBJECT_TYPES)}."),
    "param_policy": text("Whether it is written `tag:parameter`.", "none", "required"),
    "sensitive": flag("Whether it marks sensitive data."),
}
_ASSIGNMENT = {
    "tag_id": text("The tag, or `tag:parameter`.", required=True, of="tags"),
    "object_type": text("What it is put on.", *OBJECT_TYPES, required=True),
    "table_ref": text(f"For a table or a column: the table, {_TABLE_NAME}."),
    "table_id": Key(Kind.FREE, "A server's own id, useless here. Give `table_ref`.", rare=True),
    "column_name": text("For a column: its name."),
    "source_id": text("For a source: its id.", of="sources"),
    "relationship_id": text("For a relationship: its id.", of="relationships"),
    "product_id": text("For a product: its id.", of="data_products"),
    "reason": text("Why. `deprecated` needs one."),
    "expires_on": text("Its last day, such as 2030-01-31."),
}
_TERM = {
    "name": text("The term.", required=True),
    "domains": names("The domains that use it, or `*`."),
    "definition": text("What it means. A term with none is not published."),
    "edges": entries(
        "How it relates to other terms.",
        {
            "to": text("The other term.", required=True),
            "rel_type": text("`KIND_OF` by default.", *RELATIONS),
        },
    ),
}
_NAMING = {
    "convention": CONVENTION,
    "use_domains": flag("With false, everything is in one domain that every role reaches."),
    "default_domain": text("That one domain; `default` by default."),
}

MODEL = section(
    "A governed data model.",
    {
        "includes": names("More files, each relative to this one."),
        "sql_base_path": Key(Kind.FREE, "The folder, or folders, that hold views' SQL files."),
        "default_org_id": text("The org's id."),
        "control_plane": section("Provisa's own.", {"org_id": text("The org's id.")}),
        "federation_engine": text("The query engine; `duckdb` by default."),
        "federation_engine_url": text("How to reach it. Write its password as a reference."),
        "mail": section("Provisa's own.", {"base_url": text("Where products' links lead.")}),
        "naming": section("How things are named.", _NAMING),
        "sources": entries("Where tables live.", _SOURCE, required=True),
        "domains": entries("The parts of the business.", _DOMAIN, required=True),
        "roles": entries("Who may reach which domains.", _ROLE, required=True),
        "derived_roles": entries(
            "Roles made from an attribute of a person.",
            {"attribute": text("Gives `<attribute>` and `<attribute>__<value>`.", required=True)},
        ),
        "members": entries("Who holds which role, so that catalogs can name owners.", _MEMBER),
        "data_products": entries("What is published. Tables name their product.", _PRODUCT),
        "tables": entries("Tables and views, with their columns.", TABLE, required=True),
        "views": entries("Views on the built-in source `__derived__`.", VIEW),
        "kafka_sources": entries("Sources whose topics are tables.", _KAFKA_SOURCE),
        "metrics": entries("Aggregates that views can be made of.", _METRIC),
        "relationships": entries("Approved joins.", _RELATIONSHIP),
        "rls_rules": entries("Row rules.", _ROW_RULE),
        "tags": entries("Tags beyond the built-in ones.", _TAG),
        "tag_assignments": entries("Which things have which tags.", _ASSIGNMENT),
        "glossary_terms": entries("The business glossary.", _TERM),
        **dict.fromkeys(SETTINGS, Key(Kind.FREE)),
    },
)
