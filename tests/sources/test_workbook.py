import json
import re
from datetime import date, datetime
from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from provisa_dagster.problems import BadInput
from provisa_dagster.sources.portable import typed
from provisa_dagster.sources.workbook import grids
from provisa_dagster.sources.workbook.writer import to_workbook
from tests.model.shop import ORDERS, column, table
from tests.sources.books import Book, small_model, source_of


@pytest.fixture
def book():
    return Book()


def same(one, other):
    """`==` alone takes 1 for True."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def read_back(data):
    return typed(source_of(to_workbook(data)).document().data)


def with_xml(content, edit):
    with ZipFile(BytesIO(content)) as old, ZipFile(saved := BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name).decode()))
    return saved.getvalue()


def test_it_has_a_row_for_each_column_frozen_headers_and_drop_downs(book):
    assert [row[2:6] for row in book["columns"].values][:4] == [
        ("table", "name", "data_type", "visible_to"),
        ("orders", "id", None, "[]"),
        ("orders", "total", None, "clerk, auditor"),
        ("orders", "contact", None, "*"),
    ]
    assert {sheet.freeze_panes for sheet in book.sheets} == {"A2"}

    def choices(sheet, header):
        at = book.cell(sheet, header, row=500).coordinate
        rules = book[sheet].data_validations.dataValidation
        return next(rule.formula1 for rule in rules if at in rule.sqref)

    assert choices("columns", "scope") == '"domain,public,restricted"'
    assert choices("tables", "draft") == '"TRUE,FALSE"'
    assert choices("tables", "domain_id").startswith("domains!$A$2")
    assert book["domains"]["A1"].value == "id"


def test_text_stays_text_in_cells_that_are_written_and_in_those_still_to_be(book):
    formula, version = book.cell("columns", "description", 3), book.cell("data_products", "version")
    assert (formula.value, formula.data_type) == ("=SUM(A1:A9)", "s")
    assert (version.value, version.number_format) == ("1.10", "@")
    assert book["data_products"].column_dimensions[version.column_letter].number_format == "@"
    assert same(book.data(), small_model())


def title_rows(sheet):
    sheet.insert_rows(1, 4)
    sheet["A1"] = "The governed model"
    sheet["A2"], sheet["B2"] = "Description", "Kept by the stewards"
    sheet["A3"], sheet["B3"], sheet["C3"] = "As of:", date(2030, 1, 31), "name"
    sheet.merge_cells("A1:D1")


def empty_rows(sheet):
    sheet.insert_rows(2, 2)
    sheet["A3"] = " "
    sheet.cell(sheet.max_row + 50, 1).number_format = "@"


def empty_first_column(sheet):
    sheet.insert_cols(1)


def reordered_columns(sheet):
    for row in sheet.iter_rows():
        for cell, value in zip(row, [each.value for each in reversed(row)], strict=True):
            cell.value = value
            cell.data_type = "s" if cell.data_type == "f" else cell.data_type


def other_spelling(sheet):
    sheet.title = f"{sheet.title.replace('_', ' ').title()} "
    for cell in sheet[1]:
        cell.value = f" {cell.value.replace('_', ' ').upper()}\xa0"


def stray_spaces(sheet):
    for row in sheet.iter_rows(min_row=2):
        for cell in (each for each in row if isinstance(each.value, str)):
            cell.value = f" {cell.value} "


def repeated_header(sheet):
    sheet.append([cell.value for cell in sheet[1]])


def own_notes(sheet):
    sheet.insert_cols(2)
    sheet["B1"], sheet["B2"] = "# to ask", "=1/0"


@pytest.mark.parametrize(
    "edit",
    [
        *(title_rows, empty_rows, empty_first_column, reordered_columns, other_spelling),
        *(stray_spaces, repeated_header, own_notes),
    ],
)
def test_a_workbook_as_people_save_it_reads_like_a_clean_one(book, edit):
    for sheet in book.sheets.worksheets[1:]:
        edit(sheet)
    book.sheets.create_sheet("Agenda").append(["Who", "What"])
    assert same(book.data(), small_model())


def test_an_extra_column_changes_nothing_unless_it_is_nearly_one_that_protects(book):
    clean = book.model().tables
    book["tables"]["Z1"], book["tables"]["Z2"] = "Reviewed by", "[not yet] {soon]"
    assert book.model().tables == clean
    book.cell("tables", "draft", 1).value = "Drafts"
    with pytest.raises(BadInput, match=r"tables!H3: .*Did you mean 'draft'"):
        book.model()


@pytest.mark.parametrize(
    ("sheet", "header", "typed_in", "number_format", "value"),
    [
        *[
            ("tables", "draft", each, "General", True)
            for each in (True, "TRUE", "yes", " Y", 1, "1")
        ],
        *[("tables", "draft", each, "General", False) for each in (False, "False", "NO", 0)],
        *[("tables", "cache_ttl", each, "General", 60) for each in (60, 60.0, "60", " 60.0 ")],
        ("data_products", "version", 1.1, "0.00", "1.10"),
        ("data_products", "version", 2, "General", "2"),
        ("data_products", "version", 7, "000", "007"),
        ("members", "expires_on", datetime(2031, 2, 3), "dd/mm/yyyy", "2031-02-03"),
        ("members", "expires_on", datetime(2031, 2, 3, 18), "d mmm h:mm", "2031-02-03T18:00:00"),
        *[
            ("members", "expires_on", each, "@", "2031-02-28")
            for each in ("2031/2/28", "28.02.2031", "2/28/2031", "28-Feb-2031", "February 28, 2031")
        ],
        ("members", "roles", "clerk;senior,\nauditor,", "@", ["clerk", "senior", "auditor"]),
        ("members", "roles", '["clerk", senior]', "@", ["clerk", "senior"]),
        ("tables", "description", "One._x000D_\nTwo.", "@", "One.\nTwo."),
        ("data_products", "custom_properties", "tier: 1\nv: 1.10", "@", {"tier": 1, "v": "1.10"}),
    ],
)
def test_values_as_people_type_them(book, sheet, header, typed_in, number_format, value):
    cell = book.cell(sheet, header)
    cell.value, cell.number_format = typed_in, number_format
    assert same(book.data()[sheet][0][header], value)


def test_a_blank_cell_is_unset_and_never_false(book):
    book.cell("general", "value").value = None
    book.cell("tables", "draft").value = " "
    assert "naming" not in book.data() and "draft" not in book.data()["tables"][0]
    assert book.model().tables[ORDERS].domain == "sales"


@pytest.mark.parametrize(
    ("sheet", "header", "row", "typed_in", "says"),
    [
        ("columns", "visible_to", 3, None, "columns!F3: The grant 'visible_to' is blank"),
        ("columns", "visible_to", 3, "  ", "columns!F3: The grant 'visible_to' is blank"),
        ("columns", "visible_to", 3, " , ", "columns!F3: This lists nothing"),
        ("columns", "visible_to", 3, "(default)", "columns!F3: .*This is required"),
        ("columns", "visible_to", 3, "clerk, clerc", r"columns!F3: .*\[1\]: Unknown role 'clerc'"),
        ("object_fields", "visible_to", 3, None, "object_fields!I3: The grant .* is blank"),
        ("columns", "table", 6, "return", "columns!C6: .*Did you mean 'erp.public.returns'"),
        ("columns", "table", 6, None, "columns!C6: This is blank"),
        ("masks", "mask.type", 3, "hash", "masks!F3: .*Must be one of"),
        ("tables", "draft", 2, "maybe", "tables!H2: .*Must be true or false"),
        ("tables", "domain_id", 3, None, "tables!D3: .*This is required"),
        ("tables", "draft", 2, "=A1", "tables!H2: This is a formula with no saved result"),
        ("tables", "alias", 2, "#REF!", "tables!F2: This formula gives an error"),
        ("data_products", "version", 2, 1.1, "data_products!J2: .*1.10 cannot be told from 1.1"),
        ("data_products", "version", 2, date(2030, 10, 1), "data_products!J2: .*made a date"),
        ("members", "expires_on", 2, "01/02/2030", "members!D2: Day and month cannot be told"),
        ("members", "expires_on", 2, "31/01/30", "members!D2: .*Must be a date"),
        ("general", "value", 2, "perhaps", "general!B2: naming.use_domains: Must be true"),
        ("tables", "alias", 1, "Draft", "tables!H1: The header 'draft' is in this row twice"),
        ("tables", "draft", 1, None, "tables!H2: This column has no header"),
        ("masks", "column", 1, "# column", "masks!1:1: The header 'column' is missing"),
    ],
)
def test_an_error_names_its_sheet_and_cell(book, sheet, header, row, typed_in, says):
    book.cell(sheet, header, row).value = typed_in
    assert re.match(f"model.xlsx:{says}", book.problem())


@pytest.mark.parametrize("title", ["rls rule", "Row rules", "rls_rules (2)"])
def test_a_renamed_sheet_is_not_skipped_in_silence(book, title):
    book["rls_rules"].title = title
    assert f"{title}: This sheet looks like 'rls_rules'" in book.problem()


def test_a_row_that_was_sorted_above_the_header_is_not_taken_for_a_title(book):
    book["rls_rules"].move_range("A1:Z1", rows=2)
    assert "rls_rules!2:2: This row is above the header" in book.problem()


def test_an_emptied_sheet_is_not_an_empty_model(book):
    for name in ("tables", "columns", "masks", "object_fields", "rls_rules"):
        book[name].delete_rows(2, 100)
    assert "model.xlsx: tables: This list is required" in book.problem()


def test_a_merged_cell_holds_for_each_of_its_rows(book):
    book["tables"].merge_cells("H3:H4")
    book["columns"].merge_cells("C2:C4")
    assert same(book.data(), small_model())


def test_a_formula_gives_its_saved_result_and_a_stated_size_is_not_believed(book):
    book.cell("tables", "alias").value, book.cell("tables", "description").value = "=X1", "=X2"

    def computed(xml):
        xml = re.sub(r"><f>X1</f><v ?/>", ' t="str"><f>X1</f><v>sold</v>', xml)
        xml = re.sub(r"><f>X2</f><v ?/>", ' t="str"><f>X2</f><v></v>', xml)
        return re.sub(r'<dimension ref="[^"]*"', '<dimension ref="A1:A1"', xml)

    expected = small_model()
    expected["tables"][0]["alias"] = "sold"
    assert typed(source_of(with_xml(book.content(), computed)).document().data) == expected


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda content: content[: len(content) // 2], "damaged or cut off"),
        (lambda content: b"", "not an .xlsx workbook"),
        (lambda content: b"\xd0\xcf\x11\xe0" + content, "has a password"),
        (lambda content: with_xml(content, lambda xml: xml.replace("</row>", "")), "damaged"),
    ],
)
def test_a_file_that_is_no_workbook_is_refused_and_still_has_a_revision(damage, says):
    source = source_of(damage(to_workbook(small_model())))
    assert source.revision() != source_of(b"other").revision()
    with pytest.raises(BadInput, match=f"model.xlsx: .*{says}"):
        source.load()


def test_the_unpacked_size_is_bounded(book, monkeypatch):
    monkeypatch.setattr(grids, "MAX_UNPACKED_BYTES", 1000)
    assert "unpacks to over" in book.problem()


def test_what_fits_no_row_or_cell_is_kept_all_the_same():
    long = "".join(f"-- {number} \N{PILE OF POO}\n" for number in range(6000))
    odd = column("a", ["x,y", " z"], table="t", Description="D", **{"# n": 1, "a.b": None})
    data = small_model() | {
        "tables": [table("t", odd, view_sql=long), table("twice"), table("twice"), {"columns": []}],
        "kafka_sources": [{"id": "k", "topics": [{"id": "t", "columns": ["a", {"name": "b"}]}]}],
        "roles": [],
        "functions": [{"body": long}],
        "metadata_export": {"targets": [{"catalog": "c", "landed": {"role": "r"}}]},
        "Odd key": {"a.b": 1.0},
    }
    assert same(read_back(data), data)
    assert max(len(str(cell.value)) for cell in Book(data)["tables"][2]) <= 32_767 // 2


TRICKY = ["", " ", '""', "[]", "[a]", "{a: 1}", "(default)", "!json 1", "=1", "#N/A", "1.10", "a,b"]
TRICKY += ["a\r\nb", "\x01", "_x000D_", "a_x005F_b", "a\n", "\ta", "true", "name", "#", "'a"]
TEXTS = st.sampled_from(TRICKY) | st.text(st.characters(codec="utf-8"), max_size=6)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(10**20), 10**20)
    | TEXTS
    | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=5,
)
KEYS = st.sampled_from(["description", "alias", "draft", "owners", "dq_contract", "view_metrics"])


@settings(derandomize=True, max_examples=10, deadline=None, database=None, phases=[Phase.generate])
@given(st.lists(st.dictionaries(KEYS | TEXTS, VALUES), min_size=8), st.dictionaries(TEXTS, VALUES))
def test_any_value_reads_back_the_same(more, general):
    data = typed({"tables": [table(f"t{n}") | each for n, each in enumerate(more)], **general})
    assert same(read_back(data), data)


@pytest.mark.parametrize("key", ["description", "alias", "owners", "dq_contract", "other"])
def test_tricky_text_reads_back_the_same(key):
    values = [*TRICKY, *([each] for each in TRICKY)]
    data = {"tables": [table(f"t{n}") | {key: each} for n, each in enumerate(values)]}
    assert same(read_back(data), data)
