from concurrent.futures import ThreadPoolExecutor

from provisa_dagster.model.accepted import Value
from provisa_dagster.store.audit import Act, read_audit
from provisa_dagster.store.readback import classifications, decisions

BY = Act("acme", "Pat", "pull")
TABLE = "db.public.t"


def test_stewards_who_accept_at_once_leave_one_description(store):
    def accept(number):
        values = {Value(TABLE, column, "description", f"{number}"): None for column in (None, "a")}
        decisions.accept_values(store, BY, "main", TABLE, values, lock=True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(accept, range(8)))
    held = decisions.read_decisions(store, "acme")
    assert len(held.values) == 2
    assert len({value.text for value in held.values}) == len(held.locks) == 1
    assert decisions.read_serial(store, "acme") == 8
    assert len(read_audit(store, "acme", 100, None)) == 9

    first, second = held.values
    assert decisions.undo_values(store, BY, [first.id]) == [first]
    decisions.set_lock(store, BY, "main", TABLE, locked=False)
    held = decisions.read_decisions(store, "acme")
    assert (held.values, held.locks) == ([second], ())


def test_verdicts_are_replaced_table_by_table_and_catalog_by_catalog(store):
    said = {"t": {"a": ["pii"]}, "u": {"b": ["pii"]}}
    classifications.replace_verdicts(store, "acme", "one", said)
    classifications.replace_verdicts(store, "other", "one", said)
    classifications.replace_verdicts(store, "acme", "two", {"t": {"c": ["pii"]}})
    classifications.replace_verdicts(store, "acme", "one", {"t": {}})
    assert classifications.sensitive_columns(store, "acme") == {"t": {"c"}, "u": {"b"}}
    classifications.keep_catalogs(store, "acme", [])
    assert classifications.sensitive_columns(store, "acme") == {}
    assert classifications.sensitive_columns(store, "other") == {"t": {"a"}, "u": {"b"}}
