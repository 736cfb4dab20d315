"""A Snowflake account behind the REST calls that the real connector makes."""

import base64
import hashlib
import json
import uuid
from urllib.parse import quote

from tests.servers.fake import FakeServer, Response, route
from tests.servers.faults import REFUSED
from tests.servers.harness import settings_for
from tests.servers.snowflake_horizon.grammar import SqlError, Statement, dispatch
from tests.servers.snowflake_horizon.objects import Objects
from tests.servers.snowflake_horizon.sharing import Sharing
from tests.servers.snowflake_horizon.state import DATABASE, Account

USER = "PUBLISHER"
LOGIN, QUERY = "/session/v1/login-request", "/queries/v1/query-request"
_TOKEN = "fake-session-51d0e2"
_READS = ("SHOW", "DESCRIBE", "SELECT")


class FakeSnowflake(FakeServer):
    secret = "fake/secret@7f3a9c"
    public_key = None
    """The user's key, for signing in with a key pair."""

    def __init__(self, **options):
        super().__init__(**options)
        self._answered = {}

    def empty_state(self):
        return Account()

    def engine_url(self, database="analytics"):
        place = self.url.removeprefix("http://")
        return f"snowflake://{USER}:{quote(self.secret, safe='')}@{place}/{database}?warehouse=WH"

    def settings(self):
        listing = {"access": ["SALES_ACCOUNT"], "support_contact": "data-platform@example.com"}
        engine = {"federation_engine": "snowflake", "federation_engine_url": self.engine_url()}
        return settings_for("snowflake_horizon", target={"listing": listing}, top_level=engine)

    def secrets(self):
        return [self.secret, quote(self.secret, safe=""), _TOKEN]

    def is_authorized(self, request):
        expected = f'Snowflake Token="{_TOKEN}"'
        return request.path == LOGIN or request.headers.get("Authorization") == expected

    def is_write(self, request):
        return request.path == QUERY and not _sql(request).upper().startswith(_READS)

    def refuse(self, request):
        return Response(200, _failure(SqlError(REFUSED, 3001)))

    def ddl(self):
        """The statements received that are no reads."""
        return [_sql(request) for request in self.writes]

    def run(self, sql):
        """As an administrator would, in a worksheet."""
        with self.lock:
            served = (Objects(self.state), Sharing(self.state))
            members = (getattr(each, name) for each in served for name in vars(type(each)))
            return dispatch((each for each in members if hasattr(each, "shape")), Statement(sql))

    @route("POST", LOGIN)
    def login(self, request):
        data = request.json()["data"]
        by_key = data.get("AUTHENTICATOR") == "SNOWFLAKE_JWT"
        proven = self._is_signed(data["TOKEN"]) if by_key else data.get("PASSWORD") == self.secret
        if data["LOGIN_NAME"].upper() != USER or not proven:
            message = "JWT token is invalid." if by_key else "Incorrect username or password."
            code = "390144" if by_key else "390100"
            return {"success": False, "code": code, "message": message, "data": {}}
        database = request.query.get("databaseName", DATABASE).upper()
        session = {"databaseName": database if database in self.state.databases else None}
        # Telemetry is on unless the session turns it off, as it is in an account.
        stated = {"CLIENT_TELEMETRY_ENABLED": True, **data.get("SESSION_PARAMETERS", {})}
        parameters = [{"name": k, "value": v} for k, v in {"AUTOCOMMIT": True, **stated}.items()]
        tokens = {"token": _TOKEN, "masterToken": _TOKEN, "sessionId": 1}
        return {
            "success": True,
            "data": {**tokens, "sessionInfo": session, "parameters": parameters},
        }

    @route("POST", QUERY)
    def query(self, request):
        """A write that is sent again under its request id is answered, and not run twice."""
        sent = request.query["requestId"]
        try:
            answer = self._answered.get(sent) or _result(self.run(_sql(request)))
        except SqlError as error:
            return _failure(error)
        if self.is_write(request):
            self._answered[sent] = answer
        return answer

    @route("POST", "/session")
    @route("POST", "/queries/v1/abort-request")
    def end(self, request):
        return {"success": True}

    def _is_signed(self, token):
        import jwt  # the connector's own dependency
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

        try:
            claims = jwt.decode(token, self.public_key, ["RS256"])
        except (jwt.PyJWTError, TypeError):
            return False
        der = self.public_key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        fingerprint = base64.b64encode(hashlib.sha256(der).digest()).decode()
        return claims["iss"].endswith(f".{USER}.SHA256:{fingerprint}")


def _sql(request):
    return json.loads(request.body or "{}").get("sqlText", "")


def _result(rows):
    names = list(rows[0]) if rows else ["status"]
    unsized = dict.fromkeys(("length", "precision", "scale", "byteLength"))
    data = {
        "queryId": str(uuid.uuid4()),
        "queryResultFormat": "json",
        "rowtype": [{"name": name, "type": "text", "nullable": True, **unsized} for name in names],
        "rowset": [[row[name] for name in names] for row in rows],
        "total": len(rows),
        "returned": len(rows),
    }
    return {"success": True, "data": data}


def _failure(error):
    data = {"queryId": str(uuid.uuid4()), "sqlState": "42000"}
    return {"success": False, "code": f"{error.code:06d}", "message": str(error), "data": data}
