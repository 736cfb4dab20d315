"""Arguments that several commands share."""

from argparse import ArgumentParser, Namespace

from provisa_dagster.orgs.org import Org


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a Provisa config, in YAML or JSON")
    add_settings_and_org(parser)


def add_settings_and_org(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--settings",
        metavar="FILE",
        help="a file whose catalogs, metadata_export and members replace the model's",
    )
    parser.add_argument("--org", metavar="ID", help="the org's id, in place of the model's")


def add_catalogs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--catalog",
        metavar="ID",
        action="append",
        dest="catalogs",
        help="only this catalog (may be repeated)",
    )


def org_of(arguments: Namespace) -> Org:
    return Org(arguments.model, arguments.org, arguments.settings)
