"""Names and prose read back as they were written, after two publishes."""

from tests.conformance.shop import ORDERS, STORES, TOTALS, column
from tests.conformance.trial import needs
from tests.servers.view import Ability, Edge

NAMES = (
    "v1.2",
    "net, gross",
    'the "best"',
    "o'clock",
    "in/out",
    "back\\slash",
    "price (net)",
    "MixedCase",
    "売上データ",
    "a<b>&c",
    "50% #1?",
    # These four are one name to an encoder that cannot be reversed.
    "net sales",
    "net_sales",
    "net-sales",
    "net%20sales",
)
PROSE = (
    "Dots. Commas, \"double\" and 'single' quotes, `ticks`, a/b, c\\d, (parentheses); 100% $$.",
    "<b>Bold</b> & <script>alert(1)</script> &amp; a < b",
    "売上の明細。税込み 🧾",
    "One line.\n\nAnother line.",
)


def publish_twice(catalog):
    catalog.publish()
    catalog.publish()


def test_awkward_table_names_stay_apart_and_can_be_retired(catalog):
    awkward = [catalog.model.add_table(name) for name in NAMES]
    publish_twice(catalog)
    assert catalog.names() == catalog.due()
    for name in awkward:
        catalog.model.remove_table(name)
    catalog.publish(allow_mass_retire=True)
    assert catalog.names() == catalog.due()


@needs(Ability.COLUMNS)
def test_awkward_column_names_stay_apart(catalog):
    table = catalog.model.add_table("oddities", [column(name) for name in NAMES])
    publish_twice(catalog)
    assert catalog.columns(table) == sorted(NAMES)


@needs(Ability.LINEAGE)
def test_lineage_joins_awkward_names(catalog):
    source = catalog.model.add_table("Net (sales), 売上", [column(name) for name in NAMES])
    quoted = ", ".join('"{}"'.format(name.replace('"', '""')) for name in NAMES)
    catalog.model.table(TOTALS).update(
        view_sql=f'SELECT {quoted} FROM public."Net (sales), 売上"',
        columns=[column(name) for name in NAMES],
    )
    publish_twice(catalog)
    assert sorted(catalog.view.lineage()) == sorted(Edge(source, n, TOTALS, n) for n in NAMES)


@needs(Ability.DESCRIPTIONS)
def test_awkward_descriptions_read_back_equal(catalog):
    described = {
        catalog.model.add_table(f"note_{number}", [column("body", description=text)], text): text
        for number, text in enumerate(PROSE)
    }
    publish_twice(catalog)
    for name, text in described.items():
        held = catalog.table(name)
        assert held.description == text
        assert not catalog.can(Ability.COLUMNS) or held.column("body").description == text


@needs(Ability.DESCRIPTIONS)
def test_a_long_description_is_not_cut(catalog):
    text = ("Long text. " * 1_000)[: catalog.harness.longest_description - 1] + "!"
    catalog.model.table(STORES)["description"] = text
    publish_twice(catalog)
    assert catalog.table(STORES).description == text


@needs(Ability.COLUMNS)
def test_no_column_type_sinks_its_table(catalog):
    types = ("hyperloglog", "varchar(40)", "decimal(12, 2)", "array", "integer[]", "struct<a:int>")
    typed = {f"field_{number}": data_type for number, data_type in enumerate(types)}
    untyped = {"name": "untyped", "visible_to": ["*"]}
    catalog.model.table(ORDERS)["columns"] += [*map(column, typed, types), untyped]
    publish_twice(catalog)
    assert catalog.columns(ORDERS) == sorted(["id", "buyer_id", "amount", "untyped", *typed])
    if catalog.can(Ability.COLUMN_TYPES):
        held = catalog.table(ORDERS)
        assert {name: held.column(name).type for name in typed} == typed


@needs(Ability.COLUMNS)
def test_a_very_wide_table_is_held_whole(catalog):
    names = [f"c{number:04d}" for number in range(catalog.harness.widest_table)]
    table = catalog.model.add_table("wide", [column(name) for name in names])
    publish_twice(catalog)
    assert catalog.columns(table) == names
