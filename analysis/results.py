"""What an analysis found. Drawing reads this and never runs the network."""

from ..runs.origin import Logged
from .frequencies import MAX_CLOCKS
from .views.base import nearest_index
from .views.clocks import ClockView
from .views.curves import CurveView
from .views.plaids import PlaidView

__all__ = ["MAX_CLOCKS", "Analysis", "Logged", "nearest_index"]


class Analysis(CurveView, ClockView, PlaidView):
    """Its fields and methods are in `views/`, by subject. Ask `has` before using a part that a run may lack.

    Methods take `index`, a position in `steps`. Pickling an analysis is cheap: its arrays stay on disk.
    """

    def __repr__(self) -> str:
        from .report import summary

        return f"Analysis of {self.folder}\n{summary(self)}"
