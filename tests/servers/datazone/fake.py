"""DataZone behind its real client: signed requests, the service's model, and a lagging search."""

from dataclasses import replace

from tests.servers.datazone import protocol
from tests.servers.datazone.domain import DOMAIN, PROJECT, Domain
from tests.servers.fake import OBSERVER, FakeServer, Refusal, Response
from tests.servers.harness import settings_for

REGION = "eu-west-1"
KEY_ID = "FAKEKEYID7F3A9C"

_ERROR_TYPES = {
    400: "ValidationException",
    401: "UnauthorizedException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    409: "ConflictException",
    429: "ThrottlingException",
    500: "InternalServerException",
}


class FakeDataZone(FakeServer):
    def __init__(self, **options):
        super().__init__(**options)
        self.keys = {KEY_ID: self.secret}
        self.sessions = {}
        """For each temporary key, its token and how many more requests it lasts."""
        self.on_expiry = lambda: None
        self.denied = set()
        """Operations that the keys may not call."""
        self.unindexed_searches = 0
        """So many more searches find nothing, as if the index were behind."""
        self.searches_show_forms = True
        self._answered = {}

    def empty_state(self):
        return Domain()

    def settings(self):
        return settings_for(
            "datazone",
            target={"datazone_project_id": PROJECT},
            endpoint=self.url,
            aws_region=REGION,
            datazone_domain_id=DOMAIN,
            aws_access_key_id=KEY_ID,
            aws_secret_access_key=self.secret,
            requests_per_second=10_000,
        )

    def secrets(self):
        return [
            *self.keys,
            *self.keys.values(),
            *(each["token"] for each in self.sessions.values()),
        ]

    def error(self, status, message):
        headers = {"x-amzn-ErrorType": _ERROR_TYPES[status]} if status in _ERROR_TYPES else {}
        return Response(status, {"message": message}, headers)

    def is_write(self, request):
        return request.method != "GET" and not request.path.endswith("/search")

    def _call_route(self, request):
        """The routes are those of the service's model."""
        try:
            self._authenticate(request)
            return self._operate(request, *protocol.operation_of(request))
        except protocol.AwsRefusal as refusal:
            error = self.error(refusal.status, str(refusal))
            return replace(error, headers={"x-amzn-ErrorType": refusal.code})

    def _authenticate(self, request):
        session = self.sessions.get(protocol.signer_of(request, self.keys, REGION))
        if request.headers.get("X-Amz-Security-Token") != (session and session["token"]):
            raise protocol.AwsRefusal(403, "UnrecognizedClientException", "the token is invalid")
        if session:
            session["requests"] -= 1
            if session["requests"] < 0:
                self.on_expiry()
                raise protocol.AwsRefusal(403, "ExpiredTokenException", "the token is expired")

    def _operate(self, request, operation, params):
        from botocore import xform_name

        if params.pop("domainIdentifier", DOMAIN) != DOMAIN or operation.name in self.denied:
            raise Refusal(403, f"User is not permitted to perform operation: {operation.name}")
        token, shape = params.pop("clientToken", None), operation.output_shape
        if token in self._answered:
            return self._answered[token]
        if operation.name.startswith("Search"):
            answer = self._search(request, operation, params)
        else:
            answer = getattr(self.state, xform_name(operation.name))(**params)
        if answer is not None:
            answer = protocol.shaped({"domainId": DOMAIN, **answer}, shape)
            assert not (faults := protocol.faults_in(answer, shape)), faults
        response = Response(operation.http["responseCode"], answer).encoded()
        if token:
            self._answered[token] = response
        return response

    def _search(self, request, operation, params):
        hits = self.state.hits(**params) if "searchScope" in params else self.state.listing_hits()
        if self.unindexed_searches and request.headers["User-Agent"] != OBSERVER:
            self.unindexed_searches, hits = self.unindexed_searches - 1, []
        start = int(params.get("nextToken", 0))
        end = start + params.get("maxResults", 10)
        shapes = operation.output_shape.members["items"].member.members
        with_forms = self.searches_show_forms and "FORMS" in params.get("additionalAttributes", ())
        items = []
        for key, record in hits[start:end]:
            hit = {"domainId": DOMAIN, "identifier": record.get("id"), **record}
            if with_forms and key == "assetItem":  # the model gives no other hit any forms
                hit["additionalAttributes"] = {"formsOutput": record["formsOutput"]}
            items.append({key: protocol.shaped(hit, shapes[key])})
        return {"items": items} | ({"nextToken": str(end)} if end < len(hits) else {})
