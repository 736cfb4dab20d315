"""write a model as one YAML, JSON or Excel file"""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from provisa_dagster.cli.output import Exit, plural, say, warn
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.problems import BadInput
from provisa_dagster.sources.file.saving import check_format, save
from provisa_dagster.sources.file.shards import paths_of
from provisa_dagster.sources.location import is_url, shown
from provisa_dagster.sources.open import open_source
from provisa_dagster.sources.portable import portable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="IN", help="a model, as any command takes it")
    parser.add_argument("out", metavar="OUT", help="a file that ends in .yaml, .json or .xlsx")
    parser.add_argument("--org", metavar="ID", help="which org of a database or a service")


def run(arguments: Namespace) -> Exit:
    out = _destination(arguments.model, arguments.out)
    with progress_bars("Converting"):
        with closing(open_source(arguments.model, org=arguments.org)) as source:
            model = portable(source.document())
        save(model.data, out)
    warn(model.warnings)
    tables = model.data.get("tables")
    count = plural(len(tables) if isinstance(tables, list) else 0, "table")
    left_out = f", {plural(len(model.warnings), 'secret')} left out" * bool(model.warnings)
    say(f"Wrote {out}: {count}{left_out}.")
    return Exit.DONE


def _destination(model: str, out: str) -> Path:
    if is_url(out):
        raise BadInput(f"OUT must be a file; to load {shown(out)}, use `model import IN --to URL`")
    check_format(path := Path(out))
    for each in () if is_url(model) else paths_of(model):
        if path.resolve() == each.resolve():
            raise BadInput(f"{out} is the model itself, and was left as it is; name another file")
        if each.is_dir() and path.resolve().is_relative_to(each.resolve()):
            raise BadInput(f"{out} would become a shard of {each}; name a file outside that folder")
    return path
