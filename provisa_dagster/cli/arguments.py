"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from provisa_dagster.orgs.org import Org


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a file, a folder, a database URL or an HTTP URL"
    )
    add_settings_and_org(parser)


def add_settings_and_org(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--settings",
        metavar="FILE",
        help="a file whose catalogs, metadata_export and members replace the model's",
    )
    parser.add_argument("--org", metavar="ID", help="the org's id, in place of the model's")
    parser.add_argument(
        "--allow-env",
        metavar="NAME",
        action="append",
        default=[],
        help="a variable that a model in a database or an API may refer to (may be repeated)",
    )


def add_catalogs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--catalog",
        metavar="ID",
        action="append",
        dest="catalogs",
        help="only this catalog (may be repeated)",
    )


def add_listening(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="where the admin API listens (default 127.0.0.1; any other needs a token first)",
    )
    parser.add_argument("--port", type=port, default=8000, help="of the admin API (default 8000)")
    parser.add_argument(
        "--settings-read-only",
        action="store_true",
        help="refuse to save settings, for a team that keeps them in git",
    )
    parser.add_argument(
        "--dagster-url", metavar="URL", help="where people reach Dagster's UI, for links to runs"
    )


def port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise ArgumentTypeError("must be a number from 1 to 65535")
    return int(text)


def org_of(arguments: Namespace) -> Org:
    return Org(
        arguments.model, arguments.org, arguments.settings, allow_env=tuple(arguments.allow_env)
    )
