"""Trades a service account's key for access tokens, through our own HTTP client."""

import json
from collections.abc import Mapping
from types import SimpleNamespace
from urllib.parse import parse_qs

from google.auth.exceptions import GoogleAuthError
from google.oauth2.service_account import Credentials

from provisa_dagster.transport.credential import keep_secret, scrub
from provisa_dagster.transport.failures import Unauthorized, Unavailable
from provisa_dagster.transport.http import Http, read_json
from provisa_dagster.transport.signin import RenewedSignIn, SignIn

_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_TOKEN_URIS = ("https://oauth2.googleapis.com/token", "https://accounts.google.com/o/oauth2/token")
# A key's other fields can steer google-auth to other ways of signing in, so it gets only these.
_NEEDED = ("client_email", "private_key", "token_uri")
_SETTING = "`google_service_account_json`"


def read_key(text: str, endpoint: str) -> dict[str, str]:
    """No message quotes the key. It may send us only to Google, or to the catalog's endpoint."""
    try:
        key = json.loads(text, strict=False)  # a shell or YAML may have made each \n a line break
    except ValueError:
        key = None
    if not isinstance(key, dict):
        raise Unauthorized(f"{_SETTING} is not JSON; give the key file's text, not its path")
    if key.get("type", "service_account") != "service_account":
        raise Unauthorized(f"{_SETTING} must be a key whose `type` is service_account")
    if missing := [name for name in _NEEDED if not (key.get(name) and isinstance(key[name], str))]:
        raise Unauthorized(f"{_SETTING} lacks {', '.join(missing)}; give the whole key file")
    keep_secret(key["private_key"])
    if key["token_uri"] not in (*_TOKEN_URIS, f"{endpoint}/token"):
        raise Unauthorized(f"the `token_uri` in {_SETTING} must be {_TOKEN_URIS[0]}")
    return {name: str(key[name]) for name in (*_NEEDED, "private_key_id") if name in key}


def service_account(key: Mapping[str, str], http: Http) -> SignIn:
    """`http` has no sign-in of its own, and is asked for nothing but the key's `token_uri`."""
    try:
        credentials = Credentials.from_service_account_info(key, scopes=[_SCOPE])  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, GoogleAuthError):
        raise Unauthorized(
            f"the `private_key` in {_SETTING} cannot be read; give the key file unchanged"
        ) from None

    def post(*, body: bytes, headers: Mapping[str, str], **_: object) -> SimpleNamespace:
        keep_secret(parse_qs(body.decode())["assertion"][0])
        response = http.request(
            "POST", key["token_uri"], content=body, headers=headers, accept=(400, 401, 403)
        )
        if not response.is_success:
            reason = " ".join(scrub(response.text).split())[:300]
            raise Unauthorized(
                f"Google gave {key['client_email']} no token: {reason}; check that the account and "
                "its key are enabled, and that this machine's clock is right"
            )
        answer = read_json(response)
        if not (isinstance(answer, dict) and answer.get("access_token")):
            raise Unavailable(f"{key['token_uri']} answered with no access token")
        return SimpleNamespace(status=200, headers=response.headers, data=response.content)

    def fetch() -> str:
        credentials.refresh(post)
        return str(credentials.token)

    return RenewedSignIn(fetch)
