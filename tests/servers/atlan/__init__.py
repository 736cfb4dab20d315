"""Atlan (beta): a fake of a tenant, and a view of it or of a real one."""

from tests.servers.atlan.fake import FakeAtlan
from tests.servers.atlan.view import AtlanView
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
    | Ability.HISTORY
    | Ability.ADD_TAG
    | Ability.ADD_OWNER
    | Ability.EDIT_DESCRIPTION
    | Ability.REMOVE_TAG
    | Ability.DELETE_TABLE
    | Ability.CREATE_UNMARKED
    | Ability.ADOPT,
    view=AtlanView,
    fake=FakeAtlan,
    inapplicable={
        "test_an_edited_description_is_put_back": (
            "Atlan keeps a steward's description apart from ours, and shows it in its place"
        )
    },
)
