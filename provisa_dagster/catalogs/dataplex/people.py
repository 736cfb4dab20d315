"""A product's owners and approvers: ours follow the model, and a steward's stay. Pure."""

import hashlib
from collections.abc import Sequence

from provisa_dagster.catalogs.dataplex.marks import PREFIX
from provisa_dagster.catalogs.google import labels
from provisa_dagster.catalogs.protocol import Body

MOST_APPROVERS = 10

# Digests of the addresses that we last wrote, which is how we know them once the model does not.
_WRITTEN = f"{PREFIX}owners"


def _digest(address: str) -> str:
    return hashlib.sha256(address.lower().encode()).hexdigest()[:8]


def with_people(fields: Body, owners: Sequence[str], live: Body) -> Body:
    digests = [_digest(owner) for owner in owners]
    ours = {*digests, *labels.held(live.get("labels", {}), _WRITTEN).split("-")}

    def joined(present: list[str], most: int | None = None) -> list[str]:
        theirs = [address for address in present if _digest(address) not in ours]
        due = [*theirs, *owners][:most]
        return present if sorted(map(_digest, due)) == sorted(map(_digest, present)) else due

    approval = live.get("accessApprovalConfig", {})
    approvers = joined(approval.get("approverEmails", []), MOST_APPROVERS)
    return fields | {
        "labels": fields["labels"] | labels.holding(_WRITTEN, "-".join(digests)),
        "ownerEmails": joined(live.get("ownerEmails", [])),
        "accessApprovalConfig": approval | {"approverEmails": approvers},
    }


def not_approving(owners: Sequence[str], product: Body) -> list[str]:
    approvers = product.get("accessApprovalConfig", {}).get("approverEmails", [])
    known = set(map(_digest, approvers))
    return [owner for owner in owners if _digest(owner) not in known]


def written(product: Body) -> dict[str, str]:
    """The labels that say which of its owners are ours."""
    return labels.holding(_WRITTEN, labels.held(product.get("labels", {}), _WRITTEN))
