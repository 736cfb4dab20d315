"""Heavy drivers are extras."""

from importlib.util import find_spec

from provisa_dagster.problems import BadInput


def require(module: str, extra: str) -> None:
    parts = module.split(".")
    if not all(find_spec(".".join(parts[: count + 1])) for count in range(len(parts))):
        raise BadInput(
            f"this connection needs {module}; run: pip install 'provisa-dagster[{extra}]'"
        )
