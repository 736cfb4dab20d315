"""One signed-in tenant: all that the writers of assets and of domains share."""

from functools import cached_property

from provisa_dagster.catalogs.collibra.api import Api
from provisa_dagster.catalogs.collibra.holdings import Holdings
from provisa_dagster.catalogs.collibra.importing import Importer
from provisa_dagster.catalogs.collibra.marks import Owner
from provisa_dagster.catalogs.collibra.people import People
from provisa_dagster.catalogs.collibra.reading import Reader
from provisa_dagster.catalogs.collibra.settings import CollibraSettings
from provisa_dagster.catalogs.collibra.vocabulary import Family, Vocabulary
from provisa_dagster.transport.failures import Unauthorized


class Tenant:
    def __init__(self, api: Api, owner: Owner, settings: CollibraSettings) -> None:
        self.api = api
        self.owner = owner
        self.settings = settings
        self.user_id = signed_in_user(api, settings)
        listed = api.each(lambda family: list(api.listed(family.value)), Family)
        self.vocabulary = Vocabulary(dict(zip(Family, listed, strict=True)), settings.types)
        self.reader = Reader(api, self.vocabulary, owner)
        self.people = People(api, self.vocabulary, self.user_id)
        self.importer = Importer(api, settings.job_timeout_seconds)

    @cached_property
    def held(self) -> Holdings:
        return self.reader.holdings()


def signed_in_user(api: Api, settings: CollibraSettings) -> str:
    """Collibra answers 200 and `null` when it takes the caller for nobody."""
    user = api.http.json("GET", "/users/current", accept=(404,) if settings.user_id else ())
    if isinstance(user, dict) and user.get("id") and not user.get("guestUser"):
        return str(user["id"])
    if settings.user_id:
        return settings.user_id
    hint = "; if the application is valid, set `user_id`" if settings.auth_mode == "oauth" else ""
    raise Unauthorized(f"/users/current says that nobody is signed in{hint}")
