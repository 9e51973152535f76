"""What an analysis found. Drawing reads this and never runs the network."""

from ..runs.origin import Logged
from .frequencies import MAX_CLOCKS
from .views.base import nearest_index
from .views.plaids import PlaidView
from .views.summary import SummaryView

__all__ = ["MAX_CLOCKS", "Analysis", "Logged", "nearest_index"]


class Analysis(SummaryView, PlaidView):
    """Its fields and methods are in `views/`, by subject. Ask `has` before using a part that a run may lack.

    Methods take `index`, a position in `steps`. Pickling an analysis is cheap: its arrays stay on disk.
    """
