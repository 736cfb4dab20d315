from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from provisa_dagster.harvest.checks.profiling import anomalies
from provisa_dagster.harvest.checks.ranges import profile_history
from provisa_dagster.harvest.checks.upkeep import Upkeep
from provisa_dagster.orgs.outline import Outline, save_outline
from provisa_dagster.store.checks.profiles import Counts, Profile, Range, ranged_columns
from provisa_dagster.store.checks.results import CheckResults
from provisa_dagster.store.checks.schema import ranges
from provisa_dagster.store.readback.classifications import replace_verdicts
from tests.serving.server import eventually
from tests.serving.tenant import READER

MASKED = {"mask_type": "constant", "mask_value": "0"}


def profiles(shop, *tasks):
    found = shop.run("profile", *tasks)["anomalies"]
    assert [each.message for each in found.results if each.status == "error"] == []
    return {each.table.removeprefix("db.public."): each for each in found.profiles}


def test_counts_are_exact_and_distinct_values_are_of_the_sample(either):
    either.put(
        "t",
        'SELECT n AS "The Id", CAST(NULLIF(n % 4, 0) AS DECIMAL(38, 10)) AS d, n % 2 = 0 AS even,'
        " CAST(n AS TEXT) AS place, ARRAY[n] AS list, CAST('NaN' AS DOUBLE PRECISION) AS nan"
        " FROM generate_series(1, 100) AS g(n)",
    )
    either.put("empty", "SELECT n FROM generate_series(1, 2) AS g(n) WHERE n > 5")
    either.approve("t", "The Id", "d", "place", "nan")
    either.approve("empty", "n")
    either.checks["sample_rows"] = 10
    found = profiles(either)
    assert (found["t"].rows, found["t"].sampled, found["empty"].rows) == (100, 10, 0)
    assert found["t"].columns["list"].nulls == 0
    assert [found["t"].columns[name] for name in ("The Id", "d", "even", "place")] == [
        Counts(0, 10),
        Counts(25, 3),
        Counts(0, 2),
        Counts(0, 10),
    ]
    nothing = Range(None, None, None)
    assert found["t"].ranges == {"The Id": Range(1, 100, 50.5), "d": Range(1, 3, 2), "nan": nothing}


def test_a_table_is_scanned_once_whatever_its_width_and_types(shop):
    wide = ", ".join(f"{n} AS c{n}" for n in range(900))
    shop.put("t", f"SELECT '{{}}'::json AS j, point(1, 2) AS p, '\\x00'::bytea AS b, {wide}")
    shop.approve("t", *(f"c{n}" for n in range(900)))
    scans = "SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 't'"
    (before,) = shop.source.run(scans)
    found = profiles(shop)["t"]
    assert (found.columns["j"], found.ranges["c899"].mean) == (Counts(0, 1), 899)
    eventually(lambda: shop.source.run(scans) != [before], "the statistics", seconds=20)
    assert shop.source.run(scans) == [(before[0] + 1,)]


@pytest.mark.parametrize(
    ("before", "now", "wanted"),
    [
        ((100, 0), (50, 0), []),
        ((100, 0), (49, 0), ["fail"]),
        ((100, 0), (0, 0), ["fail"]),
        ((0, 0), (100, 60), []),
        ((1000, 1), (1000, 101), []),
        ((1000, 1), (1000, 102), ["warn"]),
        ((100, 99), (100, 100), ["fail"]),
        ((100, 100), (100, 100), []),
        ((100, 0), (10, 5), ["fail", "warn"]),
    ],
)
def test_the_three_anomalies_at_their_edges(before, now, wanted):
    pair = (
        Profile("t", datetime.now(UTC), rows, rows, {"c": Counts(nulls, rows - nulls)})
        for rows, nulls in (before, now)
    )
    assert [status for status, _ in anomalies(*pair)] == wanted


def test_ranges_are_taken_only_of_approved_columns_that_nothing_protects(shop):
    names = ("open", "masked", "restricted", "pii", "secret", "called", "unknown")
    shop.put("t", f"SELECT {', '.join(f'7 AS {name}' for name in names)}")
    shop.put("draft", "SELECT 7 AS n")
    shop.put("absent", "SELECT 7 AS n")
    view = "SELECT open AS fine, masked + open AS mixed, pii AS renamed FROM public.t"
    shop.source.run(f"CREATE VIEW v AS {view}")
    shop.approve(
        "t",
        *("open", "pii", "secret", "called"),
        {"name": "masked", **MASKED},
        {"name": "restricted", "scope": "restricted", "visible_to": [READER]},
    )
    shop.approve("draft", "n", draft=True)
    shop.approve("v", "fine", "mixed", "renamed", view_sql=view)
    shop.model["tags"] = [{"id": "secret", "sensitive": True, "applies_to": ["column"]}]
    shop.model["tag_assignments"] = [
        {"tag_id": tag, "object_type": "column", "table_ref": "db.public.t", "column_name": tag}
        for tag in ("pii", "secret")
    ]
    replace_verdicts(shop.store, shop.org, "main", {"db.public.t": {"called": ["PII"]}})
    found = profiles(shop)
    assert {name: list(each.ranges) for name, each in found.items() if each.ranges} == {
        "t": ["open"],
        "v": ["fine"],
    }
    assert len(ranged_columns(shop.store, shop.org)) == 2


def test_every_range_of_a_column_goes_once_it_is_protected(shop):
    shop.put("t", "SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d")
    table = shop.approve("t", *"abcd")
    shop.run("profile")
    shop.run("profile")

    def held():
        return "".join(
            sorted(shop.store.run(lambda c: c.scalars(select(ranges.c.column_name)).all()))
        )

    assert held() == "aabbccdd"
    table["columns"][0] |= MASKED
    shop.run("test")
    assert held() == "bbccdd"

    table["columns"][1]["scope"] = "restricted"
    history = profile_history(shop.store, shop.save().load(), "db", "db.public.t", 10)
    assert [(list(each.ranges), len(each.columns)) for each in history] == [(["c", "d"], 4)] * 2

    upkeep = Upkeep(lambda _: shop.save())
    save_outline(shop.store, Outline(shop.org, revision="1"))
    assert upkeep.run(shop.store) == 0
    replace_verdicts(shop.store, shop.org, "main", {"db.public.t": {"c": ["PII"]}})
    assert (upkeep.run(shop.store), held()) == (1, "dd")

    shop.model["connections"] = []
    save_outline(shop.store, Outline(shop.org, revision="2"))
    upkeep.run(shop.store)
    assert (held(), CheckResults(shop.store, shop.org, "db").latest()) == ("", [])
