"""What the conformance suite needs. It imports `tests`, so it loads only in that checkout."""

from tests.servers.harness import Harness
from tests.servers.view import Ability
from wiki_catalog.harness.fake import FakeWiki
from wiki_catalog.harness.view import WikiView

HARNESS = Harness(
    abilities=Ability.DESCRIPTIONS
    | Ability.COLUMNS
    | Ability.COLUMN_TYPES
    | Ability.MARKS
    | Ability.ADD_TAG
    | Ability.ADD_OWNER
    | Ability.EDIT_DESCRIPTION
    | Ability.DELETE_TABLE
    | Ability.CREATE_UNMARKED
    | Ability.ADOPT,
    fake=FakeWiki,
    view=WikiView,
)
