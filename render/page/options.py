"""What the user may choose about the page."""

from dataclasses import dataclass

from ...core.steps import as_several
from ...story.notes import check_notes


@dataclass(frozen=True)
class PageOptions:
    compact: bool = False
    """One view at a time, under tabs, to fit an iframe of 720 × 600."""
    note: tuple[str, ...] = ()
    """Words to pin to a step, as "5000: rate halved" or "test_loss@5000: peak"."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "note", tuple(map(str, as_several(self.note))))
        check_notes(self.note)
