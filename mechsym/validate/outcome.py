"""What an inquiry finds out about a log."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mechsym.validate.finding import Finding
from mechsym.validate.replay.physics import Array
from mechsym.validate.replay.shadow import Fit, Hypothesis


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    """Evidence of a fault, unless there is a `doubt`."""
    doubt: str = ""
    """Why the data cannot tell, and what to log or rerun."""
    matches: list[Fit] = field(default_factory=list)
    """The schemes that reproduce the log, on the edited physics if there is a fault."""
    maker: str = ""
    """What made the log, where no one method can be named."""
    faulty: Hypothesis | None = None
    """The edited physics, if it accounts for nearly all that is wrong."""
    first_state: Array | None = None
    states: tuple[Array, Array] | None = None
    """The times that were replayed, and the whole state at each."""
    notes: list[str] = field(default_factory=list)

    def add_evidence(self, findings: Sequence[Finding | None]) -> None:
        """Findings that are certain. They end a doubt, and go before the suspicions that came with it."""
        if certain := [finding for finding in findings if finding]:
            self.findings = certain + self.findings if self.doubt else self.findings + certain
            self.doubt = ""
