import pytest

from provisa_dagster.model.references import BadReference, References, UnsetReference


@pytest.fixture
def references(tmp_path):
    folder = tmp_path / "secrets"
    folder.mkdir()
    (folder / "key").write_bytes(b"s3cret\r\n")
    (tmp_path / "outside").write_text("private")
    (folder / "link").symlink_to(tmp_path / "outside")
    environ = {"A": "a", "EMPTY": "", "NESTED": "${A}", "PROVISA_DAGSTER_SECRETS_DIR": str(folder)}
    return References("acme", environ)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x${env:A}y${A}", "xaya"),
        ("${env:B:-http://b:1}/${B:-c}", "http://b:1/c"),
        ("${env:EMPTY:-d}", ""),
        ("${NESTED}", "${A}"),
        ("${scope:ORG}-${scope:ENV}", "acme-prod"),
        ("${secret:key}", "s3cret"),
        ("${var.day} costs $5", "${var.day} costs $5"),
    ],
)
def test_resolves(references, text, value):
    assert references.resolve(text) == value


@pytest.mark.parametrize(
    ("reference", "error", "says"),
    [
        ("${env:B}", UnsetReference, "variable B is not set"),
        ("${secret:other}", UnsetReference, "secret other"),
        ("${secret:../outside}", BadReference, "inside"),
        ("${secret:link}", BadReference, "outside"),
        ("${user:key}", BadReference, "own vault"),
        ("${hunter2:x}", BadReference, "known kind"),
    ],
)
def test_refuses_without_showing_the_text(references, reference, error, says):
    with pytest.raises(error, match=says) as refusal:
        references.resolve(f"hunter2{reference}")
    assert "hunter2" not in str(refusal.value)
