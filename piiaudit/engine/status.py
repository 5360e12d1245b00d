"""Where a run stands."""

from dataclasses import dataclass
from typing import Literal

State = Literal["new", "starting", "running", "stopped", "interrupted", "failed", "done"]


@dataclass(frozen=True)
class Status:
    state: State = "new"
    message: str = ""
    fraction: float | None = None
    # Counted over maskers × texts. `done` includes `failed`.
    done: int = 0
    total: int = 0
    failed: int = 0
    seconds_left: float | None = None
    notes: tuple[str, ...] = ()
    heartbeat: float = 0.0
    # Why the latest request failed, or why failed ones could not be sent again.
    trouble: str = ""

    @property
    def active(self) -> bool:
        return self.state in ("starting", "running")
