import os
from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

from provisa_dagster.cli.output import Exit, complain, say
from provisa_dagster.orgs.listing import ORGS_VARIABLE
from provisa_dagster.orgs.outline import stored_outlines
from provisa_dagster.orgs.served import served_orgs
from provisa_dagster.problems import BadInput, nearest
from provisa_dagster.store import tokens
from provisa_dagster.store.audit import operator
from provisa_dagster.store.location import home, postgres_url, store_exists
from provisa_dagster.store.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    create = actions.add_parser("create", help="print a new token, once")
    create.add_argument("--org", metavar="ID", required=True, help="the only org that it reaches")
    create.add_argument(
        "--right",
        action="append",
        dest="rights",
        choices=tokens.RIGHTS,
        required=True,
        help="what it may do (may be repeated)",
    )
    create.add_argument("--role", help="the role as which it reads data products")
    create.add_argument("--name", help="whose it is, for the audit log")
    create.set_defaults(action=_create)
    listing = actions.add_parser("list", help="list the tokens, revoked ones too")
    listing.add_argument("--org", metavar="ID", help="only this org's")
    listing.set_defaults(action=_list)
    revoke = actions.add_parser("revoke", help="make a token useless at once")
    revoke.add_argument("id", metavar="ID", help="as `list` shows it, or the token itself")
    revoke.add_argument("--org", metavar="ID", help="refuse a token of another org")
    revoke.set_defaults(action=_revoke)


def run(arguments: Namespace) -> Exit:
    if arguments.action is not _create and not store_exists():
        complain(f"There is no store in {home()}, so there are no tokens.")
        return Exit.DONE if arguments.action is _list else Exit.BAD_INPUT
    with Store.open() as store:
        arguments.action(store, arguments)
    return Exit.DONE


def _create(store: Store, arguments: Namespace) -> None:
    known = set(stored_outlines(store)) | set(
        served_orgs(store) if os.getenv(ORGS_VARIABLE) else ()
    )
    if arguments.org not in known:
        where = "this database" if postgres_url() else home()
        hint = nearest(arguments.org, known)
        complain(f"warning: no org '{arguments.org}' has been served from {where} yet.{hint}")
    if tokens.DATA_PRODUCT_READ in arguments.rights and not arguments.role:
        complain("warning: without --role, it can read no data product")
    if not tokens.ever_had_a_token(store):
        complain("This is the first token. From now on the server asks for one.")
    grant = (arguments.org, arguments.rights, arguments.role, arguments.name)
    say(tokens.create_token(store, operator(), *grant))


def _list(store: Store, arguments: Namespace) -> None:
    rows = [("ID", "ORG", "RIGHTS", "ROLE", "CREATED", "REVOKED", "NAME")]
    for each in tokens.list_tokens(store, arguments.org):
        grant = (each.id, each.org, ",".join(each.rights), each.role or "-")
        rows.append((*grant, _when(each.created_at), _when(each.revoked_at), each.name or "-"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(map(str.ljust, row, widths)).rstrip())


def _revoke(store: Store, arguments: Namespace) -> None:
    listed = {each.id: each for each in tokens.list_tokens(store, arguments.org)}
    token = listed.get(arguments.id) or tokens.token_for(store, arguments.id)
    if token is None or token.id not in listed:
        raise BadInput("there is no such token; `provisa-dagster tokens list` shows their ids")
    tokens.revoke_token(store, operator(), token)
    say(f"Revoked {token.actor} of {token.org}.")


def _when(seconds: float | None) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%MZ}" if seconds else "-"
