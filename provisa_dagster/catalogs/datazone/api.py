"""DataZone's operations in one domain: paced, retried, and with their failures sorted."""

import threading
import uuid
from collections.abc import Iterator
from itertools import count
from typing import Any

import httpx
from botocore import exceptions as aws  # type: ignore[import-untyped]

from provisa_dagster.catalogs.datazone.session import client_for, keys_of
from provisa_dagster.catalogs.datazone.settings import DataZoneSettings
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.names.lengths import cut
from provisa_dagster.transport import retry
from provisa_dagster.transport.credential import scrub
from provisa_dagster.transport.failures import CatalogError, Refused, Unauthorized, Unavailable
from provisa_dagster.transport.halt import checkpoint, pause
from provisa_dagster.transport.pacing import Pace

CONFLICT = 409
DENIED = 403

_PAGE = 50
_LONGEST_REASON = 600
_EXPIRED = "ExpiredTokenException"
_NOT_SIGNED_IN = {
    _EXPIRED: "give fresh keys and a fresh `aws_session_token`",
    "UnrecognizedClientException": "check `aws_access_key_id`, and that of temporary keys the "
    "`aws_session_token` is given",
    "InvalidSignatureException": "check `aws_secret_access_key`, `aws_region` and this clock",
    "IncompleteSignatureException": "check `aws_access_key_id`",
    "UnauthorizedException": "add the keys' IAM user or role to the domain",
}
_GRANTS = {
    "CreateFormType": "CREATE_FORM_TYPE",
    "CreateAssetType": "CREATE_ASSET_TYPE",
    "CreateGlossary": "CREATE_GLOSSARY",
}


class Absent(Refused):
    """DataZone itself says so. A 404 from anything else at that address is not this."""


class Api:
    def __init__(self, settings: DataZoneSettings, project: str | None) -> None:
        self.settings = settings
        self.project = project
        self._keys = keys_of(settings)
        self._client = client_for(settings, self._keys)
        self._renewing = threading.Lock()
        self._paces: dict[str, Pace] = {}

    def close(self) -> None:
        self._client.close()

    def call(self, method: str, **params: Any) -> Body:
        """Call boto3's method of that name. The domain is filled in."""
        meta = self._client.meta
        operation = meta.method_to_api_mapping[method]
        takes = meta.service_model.operation_model(operation).input_shape.members
        # With one token for all tries, a write whose answer was lost is not made twice.
        implied = {
            "domainIdentifier": self.settings.datazone_domain_id,
            "clientToken": str(uuid.uuid4()),
        }
        params |= {name: value for name, value in implied.items() if name in takes}
        answer = self._send_with_retries(method, operation, params)
        if "html" in answer.pop("ResponseMetadata")["HTTPHeaders"].get("content-type", ""):
            raise Unavailable(f"{operation} was answered by a web page; check `endpoint`")
        return answer

    def get(self, method: str, **params: Any) -> Body | None:
        """None if DataZone has no such thing."""
        try:
            return self.call(method, **params)
        except Absent:
            return None

    def found(self, method: str, **params: Any) -> Iterator[Body]:
        """Every hit of a search, without the key that says its kind."""
        while True:
            page = self.call(method, maxResults=_PAGE, **params)
            yield from (hit for item in page.get("items", ()) for hit in item.values())
            if not page.get("nextToken"):
                return
            params["nextToken"] = page["nextToken"]

    def _send_with_retries(self, method: str, operation: str, params: Body) -> Body:
        pace = self._paces.setdefault(method, Pace(self.settings.requests_per_second))
        for attempt in count():
            pace.wait_turn()
            checkpoint()
            client, wait = self._client, 0.0
            try:
                answer: Body = getattr(client, method)(**params)
                break
            except aws.ClientError as error:
                if error.response["Error"].get("Code") == _EXPIRED and self._renew(client):
                    continue
                failure, wait = _sorted(operation, error.response)
                passing = isinstance(failure, Unavailable) and wait <= retry.LONGEST_WAIT_SECONDS
                retries = self.settings.retries if passing else 0
            except aws.ParamValidationError as error:
                raise Refused(f"{operation} cannot be sent: {_one_line(error)}") from None
            except aws.BotoCoreError as error:
                failure = Unavailable(f"no answer to {operation}: {_one_line(error)}")
                retries = _retries_after(error, self.settings.retries)
            if attempt >= retries:
                raise failure
            pause(max(wait, retry.backoff(attempt)))
        return answer

    def _renew(self, expired: Any) -> bool:
        """Read the keys again, since a secret's file may have been rotated meanwhile."""
        with self._renewing:
            if self._client is expired and (keys := keys_of(self.settings)) != self._keys:
                self._keys, self._client = keys, client_for(self.settings, keys)
            return self._client is not expired


def _retries_after(error: Exception, retries: int) -> int:
    """A dead or hung address should be told soon."""
    if isinstance(error, aws.ReadTimeoutError | aws.ConnectTimeoutError):
        return min(retries, 1)
    return retries if isinstance(error, aws.ConnectionClosedError) else min(retries, 3)


def _one_line(reason: object) -> str:
    return cut(" ".join(scrub(str(reason)).split()), _LONGEST_REASON)


def _sorted(operation: str, response: Body) -> tuple[CatalogError, float]:
    """The failure, and how long we were asked to wait."""
    meta, code = response["ResponseMetadata"], response["Error"].get("Code") or ""
    status = meta["HTTPStatusCode"]
    asked = {"Retry-After": meta["HTTPHeaders"].get("retry-after", "")}
    answer = httpx.Response(status, headers=asked)
    reason = _one_line(response["Error"].get("Message") or answer.reason_phrase)
    message = f"{operation}: HTTP {status}{f' {code}' * (not code.isdecimal())}: {reason}"
    kind: type[CatalogError] = Refused
    if code in _NOT_SIGNED_IN:
        kind, message = Unauthorized, f"{message}; {_NOT_SIGNED_IN[code]}"
    elif status == 401:
        kind = Unauthorized
    elif code == "ResourceNotFoundException":
        kind = Absent
    elif retry.is_passing(answer) or code == "ThrottlingException":
        kind = Unavailable
    elif status == DENIED:
        message += f"; the keys need datazone:{operation} in IAM, and membership of the project"
        if operation in _GRANTS:
            message += f", which needs the policy grant {_GRANTS[operation]}"
    return kind(message, status=status), retry.asked_wait(answer)
