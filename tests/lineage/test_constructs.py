import pytest

from tests.lineage.constructs import CONSTRUCTS
from tests.lineage.tracing import run, summary


@pytest.mark.parametrize(
    ("sql", "outputs", "influences"),
    [pytest.param(*case, id=f"{kind}: {case[0]}") for kind, *case in CONSTRUCTS],
)
def test_construct(sql, outputs, influences):
    result = run(sql)
    assert result.problems == ()
    assert summary(result) == outputs
    if influences is not None:
        assert {".".join(column) for column in result.influences} == influences
