"""What whoever starts a publish can ask of it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Options:
    dry_run: bool = False
    allow_mass_retire: bool = False
    revision: str | None = None
    """The revision that was looked at when consent was given."""
    allow_widening: bool = False

    def consents(self, revision: str) -> bool:
        return self.allow_mass_retire and self.revision == revision

    def consents_to_widening(self, revision: str) -> bool:
        return self.allow_widening and self.revision == revision
