"""How a view signs in to Google, or to a fake of it."""

import json
from types import SimpleNamespace

from tests.servers.google.fake import SCOPE
from tests.servers.view import observer


def google_observer(base_url, catalog):
    """An `observer` that signs in with the key in a catalog's settings, when first used."""
    from google.oauth2.service_account import Credentials

    key = json.loads(catalog["google_service_account_json"], strict=False)
    credentials = Credentials.from_service_account_info(key, scopes=[SCOPE])

    def post(url, method, body, headers, **_):
        answer = client.request(method, url, content=body, headers=headers, auth=None)
        return SimpleNamespace(
            status=answer.status_code, headers=answer.headers, data=answer.content
        )

    def sign(request):
        if not credentials.valid:
            credentials.refresh(post)
        request.headers["Authorization"] = f"Bearer {credentials.token}"
        return request

    client = observer(base_url, auth=sign)
    return client
