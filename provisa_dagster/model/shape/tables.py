"""The keys of tables, views and topics, and of their columns."""

from dataclasses import replace

from provisa_dagster.model.sections.columns import MASK_TYPES, OLD_MASK_BODY, SCOPES
from provisa_dagster.model.shape.key import Key, Kind, entries, flag, names, section, text, whole
from provisa_dagster.names.languages import CONVENTIONS

CACHE_TTL = whole("How many seconds its data stays fresh; -1 is for ever.", least=-1)
DESCRIPTION = text("What it is, in words that are published.")
CONVENTION = text("How GraphQL names are spelt; `camelCase` by default.", *CONVENTIONS, rare=True)

_ALIAS = text("Its business name, if that is not its name.")
_AWAITING = flag("It was harvested, and is not approved yet.", rare=True)
_GRANTS = "Roles, `a+b` for two held together, or `*`."

_FIELD: dict[str, Key] = {
    "name": text("The part's name in the JSON value.", required=True),
    "type": text("Its type; `string` by default."),
    "alias": _ALIAS,
    "description": DESCRIPTION,
    "visible_to": names(f"Narrows the column's grant. {_GRANTS}"),
}
_FIELD["fields"] = entries("The parts within this one.", _FIELD)

_MASK = {
    "to": names(f"Whom this entry is for. {_GRANTS}", required=True),
    "mask": section(
        "How the value is masked. Without it, these roles read it in clear.",
        {"type": text("The kind of mask.", *MASK_TYPES, required=True)},
    ),
}

COLUMN = {
    "name": text("The column's name in its source.", required=True),
    "data_type": text("Its SQL type."),
    "visible_to": names(
        f"Who may read it. {_GRANTS} [] is every role that reaches the domain.", required=True
    ),
    "description": DESCRIPTION,
    "alias": _ALIAS,
    "terms": names("Glossary terms to link, beside the one that its name stands for."),
    "is_primary_key": flag("Whether it is part of the primary key."),
    "scope": text("`public` is in every role's reach; `restricted` needs a grant.", *SCOPES),
    "masks": entries("The first entry that a role holds decides what it sees.", _MASK),
    "object_fields": entries("The parts of a JSON column.", _FIELD),
    "awaiting_approval": _AWAITING,
    "native_filter_type": text("Makes it a parameter of the source's call, not data.", rare=True),
    "mask_type": text("An older spelling of `masks`.", *MASK_TYPES, rare=True),
    "unmasked_to": names("With `mask_type`, who reads it in clear.", rare=True),
    **dict.fromkeys(OLD_MASK_BODY, Key(Kind.FREE, "With `mask_type`, the mask.", rare=True)),
}

_GOVERNED = {
    "domain_id": text("The domain that it belongs to.", of="domains"),
    "product_id": text("Its product. Only tables in one are published.", of="data_products"),
    "alias": _ALIAS,
    "description": DESCRIPTION,
    "draft": flag("A draft is served to nobody."),
    "owners": names("Who owns it: members, e-mail addresses or a team's name."),
    "terms": names("Glossary terms to link, beside the one that its name stands for."),
    "cache_ttl": CACHE_TTL,
    "modeling_role": text("Gives it the tag of that name.", "fact", "dimension"),
    "naming_convention": CONVENTION,
    "materialize": flag("Whether a view's rows are stored."),
    "data_product": flag("An older way to publish a table, in no product.", rare=True),
}
_COLUMNS = entries("Its columns.", COLUMN)
_SQL_FILE = text("The file with its SQL, under `sql_base_path`.", rare=True)

TABLE = {
    "source_id": text("Its source; `__derived__` for a view.", required=True, of="sources"),
    "schema": text("Its schema; `default` by default."),
    "schema_name": text("Another spelling of `schema`.", rare=True),
    "table": text("Its name in the source."),
    "table_name": text("Another spelling of `table`.", rare=True),
    "profile_of": text("For a profiler's results, the table that was profiled.", rare=True),
    "kind": text("With `profile_of`, the kind of results.", rare=True),
    **_GOVERNED,
    "view_sql": text("The SELECT that defines a view. It is traced, and never published."),
    "view_sql_file": _SQL_FILE,
    "view_metrics": section(
        "Defines a view by metrics, in place of SQL.",
        {
            "metrics": names("Names from `metrics`.", required=True),
            "dimensions": names("The columns to group by.", required=True),
            "filters": Key(Kind.FREE, "A SQL condition, or a list of them."),
        },
        rare=True,
    ),
    "dq_contract": Key(Kind.CONTRACT, "A Soda contract or a Great Expectations suite.", rare=True),
    "awaiting_approval": _AWAITING,
    "harvested": text("What the last promotion wrote, so that the next can tell edits.", rare=True),
    "columns": _COLUMNS,
}

VIEW = {
    "id": text("It becomes the table `__derived__.views.view_<id>`.", required=True),
    **_GOVERNED,
    "sql": text("The SELECT that defines it. It is traced, and never published."),
    "view_sql_file": _SQL_FILE,
    "columns": replace(_COLUMNS, required=True),
}

TOPIC_COLUMN = COLUMN | {"visible_to": names("Who may read it; `org_admin, analyst` by default.")}
TOPIC = {
    "id": text("The topic's id."),
    "table_name": text("Its table's name; the id by default."),
    **_GOVERNED,
    "columns": entries("Its columns. Each may be a bare name.", TOPIC_COLUMN),
}
