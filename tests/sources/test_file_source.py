import pytest

from provisa_dagster.problems import BadInput, Place
from provisa_dagster.sources.file.reader import read_document
from provisa_dagster.sources.open import open_source
from tests.model.shop import as_yaml, shop, table


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else as_yaml(content))
        return path

    return write


def test_includes_append_lists_and_keep_their_places(write):
    write("parts/shared.yaml", "mail: {a: 1}\nitems: [d]\n")
    part = write("parts/one.yaml", "includes: [shared.yaml]\nitems:\n- b\n- c\n")
    root = "includes: [parts/one.yaml, parts/shared.yaml]\nitems: [a]\nmail: {a: 1}\n"
    document = read_document(write("root.yaml", root))
    assert document.data == {"items": ["a", "b", "c", "d"], "mail": {"a": "1"}}
    assert document.locate(("items", 2, "absent")) == Place(str(part), 4)


@pytest.mark.parametrize(
    ("part", "says"),
    [
        ("includes: [root.yaml]", r"part.yaml:1: includes\[0\]: .* cycle"),
        ("includes: [gone.yaml]", r"part.yaml:1: includes\[0\]: Cannot read .*gone.yaml"),
        ("mail: {b: 2}", r"part.yaml:1: mail: It differs from .*root.yaml:2"),
        ("", "part.yaml:1: The file is empty"),
    ],
)
def test_faults_of_includes(write, part, says):
    write("part.yaml", part)
    with pytest.raises(BadInput, match=says):
        read_document(write("root.yaml", "includes: [part.yaml]\nmail: {a: 1}"))


def test_the_revision_follows_every_file_and_the_cache_follows_it(write, tmp_path):
    source = open_source(str(tmp_path / "root.yaml"))
    revisions = [source.revision()]
    write("root.yaml", {"includes": ["part.yaml"], **shop()})
    with pytest.raises(BadInput, match=r"part\.yaml"):
        source.load()
    revisions.append(source.revision())
    write("part.yaml", "tables: [")
    revisions.append(source.revision())

    write("part.yaml", {"includes": ["more.yaml"]})
    write("more.yaml", {"tables": [table("refunds")]})
    revisions.append(source.revision())
    model = source.load()
    assert model.revision == revisions[-1] == open_source(str(tmp_path / "root.yaml")).revision()
    assert source.load() is model

    write("more.yaml", {"tables": [table("returns")]})
    assert "erp.public.returns" in source.load().tables
    assert len({*revisions, source.revision()}) == 5
