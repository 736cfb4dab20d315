"""What can go wrong between us and a catalog. Set the fields of `fake.faults`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass
class Faults:
    fail_one_in: int = 0
    """One request in so many is turned away, by turns with 429 and 503."""
    retry_after: str = "0"
    down: bool = False
    """Every connection is dropped unanswered."""
    hang: bool = False
    """Every request waits until the faults are cleared, and is then dropped."""
    impostor: bool = False
    """Something else lives at this address, and answers all requests with a web page."""
    unauthorized: bool = False
    """The credential is refused, and quoted in the answer as careless gateways do."""
    fail_reads: str | None = None
    """Reads whose address or body holds this text get a 500. The empty text is in all of them."""
    fail_writes: str | None = None
    """Likewise for writes, which do not land."""
    refuse_writes: str | None = None
    """Writes whose address or body holds this text are refused for good, with `REFUSED`."""
    after_write: Literal["fail", "drop"] | None = None
    """A write lands, but its answer is a 500 or is lost. This strikes `after_write_times`."""
    after_write_times: int = 3
    max_body_bytes: int | None = None
    """A larger body gets a 413."""

    on_request: Callable[[], None] | None = None
    """Called before each request is served."""

    def refuses(self, text):
        return self.refuse_writes is not None and self.refuse_writes in text


REFUSED = "refused by a rule of this catalog"
