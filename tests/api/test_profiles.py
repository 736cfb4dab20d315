from datetime import UTC, datetime

from provisa_dagster.store.checks.profiles import Counts, Profile, Profiles, Range
from tests.api.harvesting import CONNECTIONS, harvested


def test_profiles_show_no_range_of_a_column_that_is_not_approved(api):
    connection, table = harvested(api), "db.public.t0"
    counts = {"id": Counts(0, 4), "salary": Counts(1, 3)}
    ranges = dict.fromkeys(counts, Range(1, 9, 5))
    Profiles(api.store, "shop", "marts").add(
        [Profile(table, datetime.now(UTC), 4, 4, counts, ranges)]
    )
    (profile,) = api.get(f"{connection}/profiles", table=table)
    assert profile["columns"]["salary"] == {"nulls": 1, "distinct": 3}
    assert profile["ranges"] == {"id": {"minimum": 1, "maximum": 9, "mean": 5}}
    api.call("GET", f"{CONNECTIONS}/other/profiles", status=404)
