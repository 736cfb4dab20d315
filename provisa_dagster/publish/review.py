"""What is worth a warning in a valid org, found without a credential or a store."""

from provisa_dagster.orgs.effective import Effective
from provisa_dagster.problems import BadInput, Notice
from provisa_dagster.publish.plan import make_plan
from provisa_dagster.publish.snapshots import NO_ROLE, Snapshots
from provisa_dagster.snapshot.prose import prose_warnings


def review(effective: Effective) -> list[Notice]:
    targets = effective.select(None)
    if unset := [problem for target in targets for problem in target.unset]:
        raise BadInput(unset)
    notices = [*effective.model.warnings, *effective.hidden]
    if targets and effective.refusal:
        notices.append(Notice(effective.org, effective.refusal))
    snapshots = Snapshots()
    for target in targets:
        if target.role is None:
            notices.append(Notice(target.id, NO_ROLE))
            continue
        scoped = snapshots.of(effective.model, target)
        if nothing := scoped.why_empty():
            notices.append(Notice(target.id, nothing))
        notices += [*scoped.warnings, *prose_warnings(effective.model, scoped)]
        notices += [
            Notice(skipped.asset, f"in {target.id}, {skipped.message}")
            for skipped in make_plan(target.provider, scoped, {}).skipped
            if skipped.mendable
        ]
    return list(dict.fromkeys(notices))
