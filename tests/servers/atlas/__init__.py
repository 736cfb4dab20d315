"""Apache Atlas: a fake of it, the real one, and a view of either."""

from tests.servers.atlas.fake import FakeAtlas
from tests.servers.atlas.real import obtain, real_atlas
from tests.servers.atlas.view import AtlasView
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
    view=AtlasView,
    fake=FakeAtlas,
    real=real_atlas,
    obtain=obtain,
    inapplicable={
        "test_a_table_that_a_steward_deleted_is_emptied_when_revoked_even_with_no_store": (
            "a deleted entity stays readable, and cannot be edited"
        )
    },
)
