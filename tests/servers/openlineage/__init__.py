"""Marquez: a fake of it, the real one, and a view of either."""

from tests.servers.harness import Harness
from tests.servers.openlineage.fake import FakeMarquez
from tests.servers.openlineage.real import obtain, real_marquez
from tests.servers.openlineage.view import MarquezView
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
    view=MarquezView,
    fake=FakeMarquez,
    real=real_marquez,
    obtain=obtain,
)
