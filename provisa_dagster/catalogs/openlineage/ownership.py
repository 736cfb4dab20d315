"""Which datasets and jobs are ours."""

from dataclasses import dataclass

from provisa_dagster.catalogs.openlineage.live import Live
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.standards.openlineage_facets import MARK, Naming, emptied_facets, mark


@dataclass(frozen=True, slots=True)
class Owner:
    org: str
    naming: Naming
    adopts: bool

    def owns_dataset(self, live: Live) -> bool:
        if not live.last_marked:
            # An event is not one transaction, so our first may have stopped short of its facets.
            return self.created(live.dataset)
        state = live.last_marked.get("lifecycleStateChange", {}).get("lifecycleStateChange")
        name_was_reused = state == "DROP" and MARK not in live.dataset["facets"]
        return live.last_marked[MARK].get("org") == self.org and not name_was_reused

    def created(self, dataset: Body) -> bool:
        """A dataset keeps the source of its first event for good."""
        return str(dataset["sourceName"]).startswith(self.naming.source(""))

    def mark_on(self, job: Body) -> Body:
        """Empty unless the job is ours. A job has no facets until a run has ended."""
        run = job["latestRun"] or {}
        found = job["facets"].get(MARK) or run.get("facets", {}).get(MARK, {})
        return found if found.get("org") == self.org else {}

    def may_write(self, job: Body) -> bool:
        return self.adopts or bool(self.mark_on(job))

    def emptied(self, table: str) -> Body:
        """A dataset that says nothing but that it is ours."""
        return self.naming.dataset(table) | {"facets": mark(self.org, table) | emptied_facets()}
