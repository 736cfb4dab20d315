"""A lock keeps a comment's words, and never the rules beneath them."""

import pytest

from provisa_dagster.catalogs.warehouse.comments import merged

OLD = "Governance: masked by rule old; restricts analyst; exempts no role."
NEW = "Governance: masked by rule new; restricts partner; exempts no role."


@pytest.mark.parametrize(
    ("ours", "live", "due"),
    [
        (f"Ours.\n\n{NEW}", f"Theirs.\n\n{OLD}", f"Theirs.\n\n{NEW}"),
        (NEW, f"Theirs.\n\n{OLD}\nAnd more.", f"Theirs.\n\nAnd more.\n\n{NEW}"),
        ("Ours.", f"Governance: ask Legal.\n\n{OLD}", "Governance: ask Legal."),
        ("Ours.", OLD, "Ours."),
    ],
)
def test_a_locked_comment(ours, live, due):
    assert merged(ours, live, "", "held") == due
    assert merged(ours, due, ours, "held") == due
