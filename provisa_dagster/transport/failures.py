"""The three ways a catalog can fail, and a publish that must stop."""

from provisa_dagster.transport.credential import scrub


class CatalogError(Exception):
    """Its text is fit for a report: no secret that this process has revealed is in it."""

    def __init__(self, message: str, *, status: int | None = None) -> None:
        super().__init__(scrub(message))
        self.status = status


class Refused(CatalogError):
    """The catalog will not take this; sending it again changes nothing."""


class Unavailable(CatalogError):
    """The catalog could not be reached or understood; try later."""


class Unauthorized(CatalogError):
    """The credential is refused, so the whole target stops."""


class Halted(CatalogError):
    """The publish lost its lease or passed its deadline, and may send nothing more."""
