"""Which bindings to retire and when, and the guard against a model that lost its tables. Pure."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from provisa_dagster.catalogs.protocol import Binding, Bindings
from provisa_dagster.names import mentions
from provisa_dagster.publish.ordering import reachable
from provisa_dagster.snapshot.withheld import Scoped

GUARDED_FROM_TABLES = 10
MOST_VANISHED_PERCENT = 30


@dataclass(frozen=True, slots=True)
class MassRetirement:
    vanished: int
    published: int

    def __str__(self) -> str:
        return (
            f"{self.vanished} of the {self.published} published tables "
            f"({self.vanished / self.published:.0%}) are no longer in the model, and the limit is "
            f"{MOST_VANISHED_PERCENT}%. They stay in the catalog. If the model is right, publish "
            "with --allow-mass-retire (in Dagster, allow_mass_retire: true)"
        )


@dataclass(frozen=True, slots=True)
class Retirement:
    withheld: tuple[Binding, ...]
    """The role may no longer read these, so they go at once and unguarded."""
    gone: tuple[Binding, ...]
    """No longer in the model."""
    withheld_with_gone: tuple[Binding, ...]
    """Withheld containers, which cannot go before the gone things in them."""
    mass: MassRetirement | None

    @property
    def all(self) -> tuple[Binding, ...]:
        return (*self.withheld, *self.gone, *self.withheld_with_gone)


def plan_retirement(
    bound: Bindings, wanted: Collection[str], spared: Collection[str], scoped: Scoped
) -> Retirement:
    stale = {key: binding for key, binding in bound.items() if key not in wanted}
    hidden = {key: named for key in stale if (named := withheld_in(stale[key], scoped))}
    # Retiring a container can take its contents along, so whatever stays keeps what it needs.
    staying = [key for key in bound if key in wanted or (key in spared and key not in hidden)]
    in_use = reachable(staying, bound, lambda binding: binding.needs)
    gone = [binding for key, binding in stale.items() if key not in hidden and key not in in_use]
    under_gone = reachable([each.key for each in gone], stale, lambda binding: binding.needs)
    waiting = {
        key
        for key, named in hidden.items()
        if key in under_gone and not any(map(mentions.is_data, named))
    }
    return Retirement(
        withheld=tuple(stale[key] for key in hidden if key not in waiting),
        gone=tuple(gone),
        withheld_with_gone=tuple(stale[key] for key in hidden if key in waiting),
        mass=_mass_retirement(bound.values(), gone, scoped) if gone else None,
    )


def withheld_in(binding: Binding, scoped: Scoped) -> list[str]:
    """What the catalog was told through this binding and may no longer know."""
    return sorted(mention for mention in binding.mentions if mention in scoped.withheld)


def _mass_retirement(
    bound: Iterable[Binding], gone: Iterable[Binding], scoped: Scoped
) -> MassRetirement | None:
    in_model = scoped.snapshot.table_named.keys() | mentions.tables_in(scoped.withheld)
    published, vanished = _tables_of(bound), _tables_of(gone) - in_model
    guarded = len(published) >= GUARDED_FROM_TABLES
    if guarded and len(vanished) * 100 > len(published) * MOST_VANISHED_PERCENT:
        return MassRetirement(len(vanished), len(published))
    return None


def _tables_of(bindings: Iterable[Binding]) -> set[str]:
    return mentions.tables_in(mention for binding in bindings for mention in binding.mentions)
