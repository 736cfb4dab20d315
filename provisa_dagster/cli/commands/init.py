import shlex
from argparse import ArgumentParser, Namespace
from importlib.resources import files
from pathlib import Path

from provisa_dagster.cli.output import Exit, say
from provisa_dagster.orgs.json_schema import SCHEMA_FILE, json_schema
from provisa_dagster.problems import BadInput
from provisa_dagster.sources.writing import to_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="FOLDER", help="default: here"
    )
    parser.add_argument(
        "--empty", action="store_true", help="a model with no tables, to harvest a database into"
    )


def run(arguments: Namespace) -> Exit:
    path: Path = arguments.folder / "provisa.yaml"
    if path.exists():
        raise BadInput(f"{path} already exists and was left as it is; name another folder")
    starter = "empty.yaml" if arguments.empty else "starter.yaml"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(files("provisa_dagster.cli").joinpath(starter).read_bytes())
        if not (schema := path.with_name(SCHEMA_FILE)).exists():
            schema.write_bytes(to_json(json_schema()))
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    model = shlex.quote(str(path.parent if arguments.empty else path))
    say(f"Wrote {path}, with {SCHEMA_FILE} for your editor. Next:")
    if arguments.empty:
        say(f"  provisa-dagster harvest promote {model} --from DATABASE_URL")
    say(f"  provisa-dagster plan {model}      # what would be published")
    say(f"  provisa-dagster publish {model}   # publish it to a folder beside it")
    return Exit.DONE
