"""The fake's share of Microsoft Entra and Microsoft Graph."""

import re
import uuid
from urllib.parse import parse_qsl

from tests.make_model import DOMAINS
from tests.servers.fake import OBSERVER, Refusal, Response, route

TENANT = "11111111-2222-4333-8444-555555555555"
CLIENT = "66666666-7777-4888-9999-000000000000"
PURVIEW_SCOPE = "https://purview.azure.net/.default"
OWNER = "sales-steward@example.com"
_TEXT = r"'((?:[^']|'')*)'"


def user_id(address):
    return str(uuid.uuid5(uuid.NAMESPACE_URL, address))


def _denied(status, description):
    described = f"{description} Trace ID: {uuid.uuid4()}"
    return Response(status, {"error": "invalid_request", "error_description": described})


class EntraRoutes:
    def __init__(self, **options):
        super().__init__(**options)
        self.users = [OWNER, *(f"{domain}.steward@example.com" for domain in DOMAINS)]
        self.may_read_users = True
        self.token_uses = float("inf")
        """How many requests a token lasts."""
        self.tokens = {}

    def is_authorized(self, request):
        if "/v2.0/" in request.path:
            return True
        token = self.tokens.get(request.headers.get("Authorization", "").removeprefix("Bearer "))
        scope = f"{self.url}/.default" if request.path.startswith("/v1.0/") else PURVIEW_SCOPE
        if token is None or token["scope"] != scope:
            return False
        token["uses"] += 1
        return token["lasts"] or token["uses"] <= self.token_uses

    def new_token(self, scope):
        return f"token-{uuid.uuid4().hex}"

    def secrets(self):
        return [self.secret, *self.tokens]

    @route("GET", "/{tenant}/v2.0/.well-known/openid-configuration")
    def discovery(self, request, tenant):
        if tenant != TENANT:
            return _denied(400, f"AADSTS90002: Tenant '{tenant}' not found.")
        base = f"https://{request.headers['Host']}/{tenant}"
        return {
            "issuer": f"{base}/v2.0",
            "authorization_endpoint": f"{base}/oauth2/v2.0/authorize",
            "token_endpoint": f"{base}/oauth2/v2.0/token",
        }

    @route("POST", f"/{TENANT}/oauth2/v2.0/token")
    def token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if (form.get("grant_type"), form.get("client_id")) != ("client_credentials", CLIENT):
            return _denied(400, "AADSTS700016: The application was not found in the directory.")
        if form.get("client_secret") != self.secret:
            return _denied(401, "AADSTS7000215: Invalid client secret provided.")
        token = self.new_token(form["scope"])
        lasts = request.headers["User-Agent"] == OBSERVER
        self.tokens[token] = {"scope": form["scope"], "uses": 0, "lasts": lasts}
        return {"access_token": token, "token_type": "Bearer", "expires_in": 3599}

    @route("GET", "/v1.0/users")
    def list_users(self, request):
        if not self.may_read_users:
            raise Refusal(403, "Insufficient privileges to complete the operation.")
        found = self.users[:1]
        if "$filter" in request.query:
            clause = f"mail eq {_TEXT} or userPrincipalName eq {_TEXT}"
            if not (asked := re.fullmatch(clause, request.query["$filter"])):
                raise Refusal(400, "Invalid filter clause")
            found = [each for each in self.users if each == asked[1].replace("''", "'")]
        return {"value": [{"id": user_id(each)} for each in found]}

    @route("GET", "/v1.0/users/{object_id}")
    def get_user(self, request, object_id):
        if not self.may_read_users:
            raise Refusal(403, "Insufficient privileges to complete the operation.")
        for address in self.users:
            if user_id(address) == object_id:
                return {"mail": None, "userPrincipalName": address}
        raise Refusal(404, f"Resource '{object_id}' does not exist.")
