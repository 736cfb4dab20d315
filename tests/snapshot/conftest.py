import pytest

from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.sources.open import open_source
from tests.snapshot.models import TODAY, model_text


@pytest.fixture
def load_text(tmp_path):
    def load_text(text):
        path = tmp_path / "model.yaml"
        path.write_text(text, encoding="utf-8")
        return open_source(str(path)).load()

    return load_text


@pytest.fixture
def load(load_text):
    return lambda *tables, **more: load_text(model_text(*tables, **more))


@pytest.fixture
def build(load):
    def build(*tables, role="reader", serving=("*",), last_edges=(), **more):
        model = load(*tables, **more)
        return build_snapshot(model, role, serving, today=TODAY, last_edges=last_edges)

    return build
