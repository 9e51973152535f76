"""The base of every file in `measures/`."""

from enum import Enum, auto

from ..series import Row
from .reader import Reading
from .reference import Reference


class When(Enum):
    ALWAYS = auto()
    SAMPLED = auto()
    """For what is dear: at the checkpoints in `Analysis.sampled`."""
    AT_REFERENCE = auto()


class Measurer:
    """A subclass in `measures/` is found by itself, and is taken of every run that has what it `needs`.

    Each number that it returns becomes a curve of that name, and each array an attribute of
    `Analysis.measures`. Several threads call it at once, on different checkpoints.
    """

    needs: tuple[str, ...] = ()
    """Names from `needs.py`."""
    when = When.ALWAYS

    def __init__(self, reference: Reference) -> None:
        """Work that all checkpoints share belongs here."""
        self.reference, self.reader, self.ring = reference, reference.reader, reference.reader.ring

    def __call__(self, reading: Reading) -> Row:
        raise NotImplementedError
