from provisa_dagster.store.quality.health import mark_announced, note_attempt
from provisa_dagster.store.quality.receipts import Note, Receipts, State
from provisa_dagster.store.quality.results import (
    StoredResult,
    add_results,
    forget_checks,
    latest_results,
    prune_results,
)

LATE = 1_900_000_000_000


def run(check, at_ms):
    return StoredResult(check, "db.s.t", None, "Name", "unique", None, "pass", at_ms, None, None)


def owed(receipts):
    return {(stored.check_id, stored.at_ms): note.result for stored, note in receipts.outstanding()}


def test_a_result_is_stored_once_and_the_latest_is_by_its_own_time(store):
    assert add_results(store, "acme", [run("a", LATE), run("a", 1), run("a", LATE)]) == 2
    assert add_results(store, "acme", [run("a", 1), run("a", 2), run("b", 1)]) == 2
    assert add_results(store, "other", [run("a", LATE + 1)]) == 1
    assert list(latest_results(store, "acme").values()) == [run("a", LATE), run("b", 1)]
    assert forget_checks(store, "acme", ["a"]) == {"a"}
    assert len(latest_results(store, "other")) == 1


def test_pruning_keeps_what_a_catalog_is_owed_and_each_checks_latest(store):
    add_results(store, "acme", [run("a", 1), run("a", 2), run("a", 3)])
    main, slow = Receipts(store, "acme", "main"), Receipts(store, "acme", "slow")
    ids = owed(main)
    main.record([Note(each, State.DELIVERED, assertion="a") for each in ids.values()])
    slow.record([Note(ids["a", at], State.DELIVERED, assertion="a") for at in (1, 3)])
    prune_results(store, "acme", ["main", "slow"], keep_seconds=3600)
    assert main.tally() == {State.DELIVERED: 3}
    prune_results(store, "acme", ["main", "slow"], keep_seconds=-1)
    assert slow.tally() == {State.DELIVERED: 1, State.WAITING: 1}
    main.keep_only([])
    assert list(owed(main)) == [("a", 2), ("a", 3)]
    assert list(owed(slow)) == [("a", 2)]


def test_a_failure_keeps_the_last_count_and_only_one_process_announces_it(store):
    note_attempt(store, "acme", "main", "push", None, 3)
    first = note_attempt(store, "acme", "main", "push", "down", None)
    second = note_attempt(store, "acme", "main", "push", "still down", None)
    assert (second.unmatched, second.failing_since) == (3, first.failing_since)
    assert [mark_announced(store, second, True) for _ in range(2)] == [True, False]
