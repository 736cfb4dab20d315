"""Collibra: a fake of a tenant, and a view of it or of a real one."""

from tests.servers.collibra.fake import FakeCollibra
from tests.servers.collibra.view import CollibraView
from tests.servers.harness import Harness
from tests.servers.view import Ability

HARNESS = Harness(
    abilities=Ability.DESCRIPTIONS
    | Ability.COLUMNS
    | Ability.COLUMN_TYPES
    | Ability.SIGNALS
    | Ability.TAGS
    | Ability.COLUMN_TAGS
    | Ability.LINEAGE
    | Ability.RELATIONSHIPS
    | Ability.TERMS
    | Ability.PRODUCTS
    | Ability.MARKS
    | Ability.ADD_TAG
    | Ability.ADD_OWNER
    | Ability.EDIT_DESCRIPTION
    | Ability.REMOVE_TAG
    | Ability.DELETE_TABLE
    | Ability.CREATE_UNMARKED
    | Ability.ADOPT,
    view=CollibraView,
    fake=FakeCollibra,
    inapplicable={
        "test_a_stewards_column_tag_is_read_back_without_ours": (
            "a tag is only sure to take letters, digits and _"
        )
    },
)
