"""DataZone: a fake of it, and a view of that or of a domain."""

from tests.servers.datazone.fake import FakeDataZone
from tests.servers.datazone.view import DataZoneView
from tests.servers.harness import Harness
from tests.servers.view import Ability

HARNESS = Harness(
    abilities=Ability.DESCRIPTIONS
    | Ability.COLUMNS
    | Ability.COLUMN_TYPES
    | Ability.TERMS
    | Ability.PRODUCTS
    | Ability.MARKS
    | Ability.HISTORY
    | Ability.ADD_TAG
    | Ability.EDIT_DESCRIPTION
    | Ability.DELETE_TABLE
    | Ability.CREATE_UNMARKED
    | Ability.ADOPT,
    view=DataZoneView,
    fake=FakeDataZone,
    inapplicable={
        "test_a_stewards_tag_is_read_back_without_ours": "DataZone has terms, and no tags",
        "test_a_stewards_link_to_our_term_is_read_back_by_its_bare_name": (
            "our assets' columns are one text, so the portal cannot put a term on one"
        ),
    },
    longest_description=2_048,
)
