"""The base of every fake Google API: its token endpoint, errors, paging and label rules."""

import base64
import json
import re
import time
import uuid
from functools import cache
from urllib.parse import parse_qsl

from tests.servers.fake import FakeServer, Refusal, Response, route

ACCOUNT = "publisher@acme-data.iam.example.com"
SCOPE = "https://www.googleapis.com/auth/cloud-platform"

_AUDIENCE = "https://oauth2.googleapis.com/token"
_GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
_STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    409: "ALREADY_EXISTS",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}


@cache
def _private_key(name):
    from cryptography.hazmat.primitives.asymmetric import rsa

    return rsa.generate_private_key(65537, 1024)  # short, since each publish loads it again


def _pem(name):
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key = _private_key(name)
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()


def _decoded(part):
    return base64.urlsafe_b64decode(part + "==")


def _verified_claims(assertion):
    """None unless the account's own key signed it."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
    from cryptography.hazmat.primitives.hashes import SHA256

    try:
        header, claims, signature = assertion.split(".")
        public = _private_key("known").public_key()
        public.verify(_decoded(signature), f"{header}.{claims}".encode(), PKCS1v15(), SHA256())
    except (ValueError, InvalidSignature):
        return None
    return json.loads(_decoded(claims))


class FakeGoogle(FakeServer):
    """A subclass calls a `Discovery` from `validate`, and puts `key()` in its settings."""

    def __init__(self, **options):
        super().__init__(**options)
        self.tokens = {}
        """Each that was issued, with the number of requests it is still good for."""
        self.requests_per_token = float("inf")

    def key(self, name="known"):
        """The text of a key file. Any other name gives a key that the account does not have."""
        key = {"type": "service_account", "client_email": ACCOUNT, "private_key_id": name}
        return json.dumps({**key, "private_key": _pem(name), "token_uri": f"{self.url}/token"})

    def validate(self, request):
        """Raise a `Refusal` for a request that the API's description rules out."""

    def secrets(self):
        return [*_pem("known").splitlines()[1:-2], *self.tokens]

    def error(self, status, message, name=None):
        name = name or _STATUSES.get(status, "INTERNAL")
        return Response(status, {"error": {"code": status, "message": message, "status": name}})

    def is_write(self, request):
        return request.path != "/token" and super().is_write(request)

    def is_authorized(self, request):
        if request.path == "/token":
            return True
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.tokens.get(token, 0) <= 0:
            return False
        self.tokens[token] -= 1
        self.validate(request)
        return True

    @route("POST", "/token")
    def issue_token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        claims = _verified_claims(form.get("assertion", ""))
        if form.get("grant_type") != _GRANT:
            return _no_token("unsupported_grant_type", "Invalid grant_type.")
        if claims is None:
            return _no_token("invalid_grant", "Invalid JWT Signature.")
        if (claims.get("iss"), claims.get("aud")) != (ACCOUNT, _AUDIENCE):
            return _no_token("invalid_grant", "Invalid JWT: wrong issuer or audience.")
        if not claims["iat"] - 300 <= time.time() < claims["exp"] <= claims["iat"] + 3900:
            return _no_token("invalid_grant", "Invalid JWT: the token must be short-lived.")
        if SCOPE not in claims.get("scope", "").split():
            return _no_token("invalid_scope", "Invalid OAuth scope.")
        token = f"ya29.{uuid.uuid4().hex}"
        self.tokens[token] = self.requests_per_token
        return {"access_token": token, "expires_in": 3599, "token_type": "Bearer"}


def _no_token(error, description):
    return Response(400, {"error": error, "error_description": description})


def page(request, field, things, *, default=50, most=1000):
    """One page of a list. Like all protobuf JSON, it leaves out what is empty."""
    size = min(int(request.query.get("pageSize", 0)) or default, most)
    start = int(request.query.get("pageToken") or 0)
    more = str(start + size) if start + size < len(things) else None
    answer = {field: things[start : start + size], "nextPageToken": more}
    return {key: value for key, value in answer.items() if value}


def check_labels(labels):
    if len(labels) > 64:
        raise Refusal(400, "a resource can have at most 64 labels")
    for key, value in labels.items():
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,62}=[a-z0-9_-]{0,63}", f"{key}={value}"):
            raise Refusal(400, f"the label {key}={value} is not valid")
