import os
import ssl
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

import httpx

from provisa_dagster.cli.output import Exit, complain, say
from provisa_dagster.problems import OutOfReach

_ROUTE = "/admin/metadata-export/publish"


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    export = actions.add_parser("export", help="publish now, through a running server")
    export.add_argument(
        "--api",
        metavar="URL",
        default=os.environ.get("PROVISA_API_URL") or "http://127.0.0.1:8000",
        help="the server (default: $PROVISA_API_URL, then http://127.0.0.1:8000)",
    )
    export.add_argument(
        "--token",
        default=os.environ.get("PROVISA_API_TOKEN", ""),
        help="one with the right org_settings (default: $PROVISA_API_TOKEN)",
    )
    export.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=_seconds,
        default=300,
        help="how long to wait for the report (default: 300)",
    )


def run(arguments: Namespace) -> Exit:
    report = _publish(arguments.api.rstrip("/"), arguments.token.strip(), arguments.timeout)
    say(
        f"{_verdict(report)}: published {report['total_published']} assets via {report['provider']}"
    )
    for target in report.get("targets", ()):
        say(
            f"  {_verdict(target)}: {target['catalog']} ({target['provider']}): published "
            f"{sum(target['published'].values())} assets, retired {target['retired']}"
        )
    for error in report["errors"]:
        names = dict.fromkeys(filter(None, (error.get("target"), error["asset"])))
        complain(f"  ! {': '.join(names)}: {error['message']}")
    return Exit.DONE if report["ok"] else Exit.PARTIAL


def _publish(api: str, token: str, timeout: float) -> dict[str, Any]:
    if not (token.isascii() and token.isprintable()):
        raise OutOfReach("the token holds characters that HTTP cannot carry")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        answer = httpx.post(
            api + _ROUTE,
            headers=headers,
            timeout=timeout,
            trust_env=False,
            verify=ssl.create_default_context(),
        )
    except httpx.ReadTimeout:
        raise OutOfReach(
            f"no report from {api} after {timeout:g} s; the publish may go on"
        ) from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise OutOfReach(f"cannot reach {api}: {error}") from None
    try:
        document = answer.json()
    except ValueError:
        document = None
    match document:
        case {"ok": _, "total_published": _, "provider": _, "errors": list()} if answer.is_success:
            return dict(document)
        case {"detail": detail}:
            raise OutOfReach(f"{api} answered HTTP {answer.status_code}: {detail}")
    raise OutOfReach(f"{api} answered HTTP {answer.status_code} with no report; check --api")


def _verdict(report: dict[str, Any]) -> str:
    return "ok" if report["ok"] else "PARTIAL"


def _seconds(text: str) -> float:
    if not 0 < float(text) < 10**8:
        raise ArgumentTypeError("must be a number of seconds above 0")
    return float(text)
