"""What a publish did: one outcome per asset, for each target."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from provisa_dagster.problems import Notice
from provisa_dagster.transport.credential import scrub


@dataclass(frozen=True, slots=True)
class AssetError:
    target: str
    asset: str
    message: str


@dataclass
class TargetReport:
    catalog: str
    provider: str
    revision: str | None = None
    published: Counter[str] = field(default_factory=Counter)
    """By kind, the items that the catalog holds, whether or not they had to be rewritten."""
    changed: int = 0
    retired: int = 0
    withheld_tables: dict[str, int] = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)
    stopped: bool = False
    """It ended early, so some items were never tried."""
    seconds: float = 0.0
    _causes: dict[str, list[str]] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return not self._causes

    @property
    def errors(self) -> list[AssetError]:
        causes = sorted(self._causes.items())
        return [AssetError(self.catalog, asset, "; ".join(each)) for asset, each in causes]

    def first_cause(self) -> str | None:
        """The errors in one line, with the whole target's first. None if there are none."""
        if not (errors := sorted(self.errors, key=lambda error: error.asset != self.catalog)):
            return None
        first, more = errors[0], len(errors) - 1
        asset = "" if first.asset == self.catalog else f"{first.asset}: "
        return f"{asset}{first.message}" + f" (and {more:,} more)" * bool(more)

    def has_failed(self, asset: str) -> bool:
        return asset in self._causes

    def fail(self, asset: str, cause: str) -> None:
        causes = self._causes.setdefault(asset, [])
        if (cause := scrub(cause)) not in causes:
            causes.append(cause)

    def stop(self, cause: str) -> None:
        self.stopped = True
        self.fail(self.catalog, cause)

    def warn(self, asset: str, message: str) -> None:
        self.warnings.append(Notice(asset, scrub(message)))

    def document(self) -> dict[str, Any]:
        return {
            "catalog": self.catalog,
            "provider": self.provider,
            "ok": self.ok,
            "revision": self.revision,
            "published": dict(sorted(self.published.items())),
            "changed": self.changed,
            "retired": self.retired,
            "withheld_tables": self.withheld_tables,
            "errors": [asdict(error) for error in self.errors],
            "warnings": [asdict(warning) for warning in dict.fromkeys(self.warnings)],
            "stopped": self.stopped,
            "seconds": round(self.seconds, 2),
        }

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> Self:
        plain = ("revision", "changed", "retired", "withheld_tables", "stopped", "seconds")
        return cls(
            document["catalog"],
            document["provider"],
            published=Counter(document["published"]),
            warnings=[Notice(**warning) for warning in document["warnings"]],
            _causes={error["asset"]: [error["message"]] for error in document["errors"]},
            **{key: document[key] for key in plain},
        )


@dataclass(frozen=True)
class Report:
    targets: tuple[TargetReport, ...]
    run_id: str | None = None

    @classmethod
    def of(cls, targets: Iterable[TargetReport], run_id: str | None = None) -> Self:
        return cls(tuple(sorted(targets, key=lambda target: target.catalog)), run_id)

    @property
    def ok(self) -> bool:
        return all(target.ok for target in self.targets)

    @property
    def errors(self) -> list[AssetError]:
        return [error for target in self.targets for error in target.errors]

    def document(self) -> dict[str, Any]:
        published = sum((target.published for target in self.targets), Counter[str]())
        return {
            "ok": self.ok,
            "provider": ", ".join(dict.fromkeys(target.provider for target in self.targets)),
            "published": dict(sorted(published.items())),
            "total_published": published.total(),
            "errors": [asdict(error) for error in self.errors],
            "run_id": self.run_id,
            "targets": [target.document() for target in self.targets],
        }
