"""What a network is asked to learn: a table of answers, perhaps with holes, perhaps with a ring.

A new operation is one entry in `OPERATIONS`. Other code asks an `Arithmetic` what is true of its table, and
never looks at the operation's name.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

HOLE = -1
"""The answer of a pair that is not in the table. It is neither trained on nor tested."""


class Words(NamedTuple):
    pattern: str
    """How a pair is written."""
    sign: str
    """Stands for the operation where there is room for one character."""
    noun: str
    """One cell of the table."""
    verb: str
    subject: str
    equals: str = "="


class Ring(NamedTuple):
    """An order of the numbers around a circle, in which the operation is a rotation."""

    other_way: str
    """The result if b turned the ring the other way."""
    direction: int = 1
    is_logarithmic: bool = False
    """The order is that of the powers of one number. It needs a prime modulus, and leaves out zero."""


@dataclass(frozen=True)
class Operation:
    words: Words
    rule: Callable[[Any, Any, int], Any] | None
    """From arrays of a and b, and the modulus. The result is then wrapped. None if the answers are stored."""
    ring: Ring | None = None
    is_defined: Callable[[Any, Any], Any] | None = None
    size: int | None = None
    """Set if the table has one size, and is not arithmetic modulo that size."""
    is_random: bool = False
    """The answers are drawn at random. As a control, they are measured on the ring of `rule`."""


def _quotient(a: np.ndarray, b: np.ndarray, p: int) -> np.ndarray:
    inverses = np.array([0, *(pow(number, -1, p) for number in range(1, p))])
    return a * inverses[b]


def _composition(a: np.ndarray, b: np.ndarray, size: int) -> np.ndarray:
    """First b, then a. The permutations of five things are numbered in dictionary order."""
    permutations = np.array(list(itertools.permutations(range(5))))
    composed = np.take_along_axis(permutations[a], permutations[b], axis=-1)
    digits = 5 ** np.arange(4, -1, -1)
    return np.searchsorted(permutations @ digits, composed @ digits)


OPERATIONS = {
    "add": Operation(Words("{a} + {b}", "+", "sum", "add", "addition"), lambda a, b, p: a + b, Ring("a − b")),
    "subtract": Operation(
        Words("{a} − {b}", "−", "difference", "subtract", "subtraction"),
        lambda a, b, p: a - b,
        Ring("a + b", direction=-1),
    ),
    "multiply": Operation(
        Words("{a} × {b}", "×", "product", "multiply", "multiplication"),
        lambda a, b, p: a * b,
        Ring("a ÷ b", is_logarithmic=True),
    ),
    "divide": Operation(
        Words("{a} ÷ {b}", "÷", "quotient", "divide", "division"),
        _quotient,
        Ring("a × b", direction=-1, is_logarithmic=True),
        is_defined=lambda a, b: b != 0,
    ),
    "squares": Operation(
        Words("{a}² + {b}²", "&", "pair", "add squares", "a sum of squares"), lambda a, b, p: a**2 + b**2
    ),
    "quadratic": Operation(
        Words("{a}² + {a}·{b} + {b}²", "&", "pair", "answer", "a quadratic form"),
        lambda a, b, p: a**2 + a * b + b**2,
    ),
    "s5": Operation(
        Words("{a} · {b}", "·", "product", "compose permutations", "composition in S5"),
        _composition,
        size=120,
    ),
    "table": Operation(Words("{a} & {b}", "&", "pair", "answer", "a table of answers", "→"), None),
    "random": Operation(
        Words("{a} & {b}", "&", "pair", "answer", "random labels", "→"),
        lambda a, b, p: a + b,
        Ring("a − b"),
        is_random=True,
    ),
}


def is_prime(number: int) -> bool:
    return number > 1 and all(number % divisor for divisor in range(2, math.isqrt(number) + 1))


def needs_labels(operation: str) -> bool:
    """Whether the answers must be stored, because no rule gives them."""
    return OPERATIONS[operation].rule is None or OPERATIONS[operation].is_random


def modulus_fault(operation: str, modulus: int) -> str | None:
    """Why the operation has no table of this size, if it has none."""
    entry = OPERATIONS[operation]
    if entry.size not in (None, modulus):
        return f"{operation} has {entry.size} elements, so the modulus must be {entry.size}, not {modulus}."
    if entry.ring and entry.ring.is_logarithmic and not is_prime(modulus):
        nearest = min(filter(is_prime, range(7, 510)), key=lambda prime: abs(prime - modulus))
        return f"{operation} needs a prime modulus, such as {nearest}, not {modulus}."
    return None


@dataclass(frozen=True, eq=False)
class Arithmetic:
    """An operation's table at one size. Two are equal if they have the same operation and the same holes."""

    modulus: int
    operation: str = "add"
    labels: np.ndarray | None = None
    """Every pair's answer or `HOLE`, in place of the operation's own."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Arithmetic) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @cached_property
    def _identity(self) -> tuple[str, bytes]:
        # Two draws of random labels are the same task.
        return self.operation, (self.answers if self.has_rule else self.present).astype(np.int64).tobytes()

    @property
    def _entry(self) -> Operation:
        return OPERATIONS[self.operation]

    # The table.

    @cached_property
    def answers(self) -> np.ndarray:
        """[a, b]: the right answer, or `HOLE`."""
        if self.labels is not None:
            return self.labels.reshape(self.modulus, self.modulus)
        if self._entry.is_defined is None:
            return self.table
        return np.where(self._entry.is_defined(*np.indices(self.table.shape)), self.table, HOLE)

    @cached_property
    def present(self) -> np.ndarray:
        """[a, b]: false at the holes."""
        return self.answers != HOLE

    @cached_property
    def table(self) -> np.ndarray:
        """[a, b]: the rule's result. It has a number even at a hole, so that every pair has a group."""
        p, rule = self.modulus, self._entry.rule
        if rule is not None:
            a, b = np.indices((p, p))
            return rule(a, b, p) % p
        if self.labels is None:
            raise ValueError(f"The operation {self.operation!r} has no rule, so it needs labels.")
        return self.answers.clip(0)

    @property
    def has_rule(self) -> bool:
        """False if nothing about unseen pairs can be learnt from the others."""
        return not self._entry.is_random

    @property
    def is_modular(self) -> bool:
        """Whether "mod p" belongs after a written pair."""
        return self._entry.rule is not None and self._entry.size is None

    def wraps(self, a: int, b: int) -> bool:
        """Whether the answer differs from what ordinary arithmetic gives."""
        if self.is_logarithmic and self.direction < 0:
            return bool(self.table[a, b] * b != a)
        rule = self._entry.rule
        return self.is_modular and rule is not None and bool(rule(a, b, self.modulus) != self.table[a, b])

    # The words.

    @property
    def words(self) -> Words:
        return self._entry.words

    @property
    def formula(self) -> str:
        if not self.is_modular:
            return self.words.subject
        rule = f"({self.written('a', 'b')})" if self.has_rule else self.words.subject
        return f"{rule} mod {self.modulus}"

    def written(self, a: int | str, b: int | str, answer: int | None = None) -> str:
        question = self.words.pattern.format(a=a, b=b)
        return question if answer is None else f"{question} {self.words.equals} {answer}"

    # The ring. Without one, the numbers keep their usual order.

    @property
    def has_ring(self) -> bool:
        return self._entry.ring is not None

    @property
    def is_logarithmic(self) -> bool:
        """The ring is the powers of `base`, and zero is not on it."""
        return self.has_ring and self._ring.is_logarithmic

    @cached_property
    def order(self) -> np.ndarray:
        """The numbers around the ring, and then zero if it stands apart."""
        if self.is_logarithmic:
            return np.array([*(pow(self.base, i, self.modulus) for i in range(self.period)), 0])
        return np.arange(self.modulus)

    @cached_property
    def places(self) -> np.ndarray:
        """[number]: where it comes in `order`."""
        return np.argsort(self.order)

    @cached_property
    def on_ring(self) -> np.ndarray:
        """[number]: false for one that stands apart."""
        return self.places < (self.period if self.has_ring else self.modulus)

    @cached_property
    def pairs_on_ring(self) -> np.ndarray:
        """[a, b]"""
        return np.outer(self.on_ring, self.on_ring)

    # These need a ring, and fail without one: no other task may be measured as if it were addition.

    @property
    def _ring(self) -> Ring:
        if self._entry.ring is None:
            raise ValueError(f"The operation {self.operation!r} has no ring. Ask `has_ring` first.")
        return self._entry.ring

    @property
    def period(self) -> int:
        """How many numbers are on the ring."""
        return self.modulus - 1 if self._ring.is_logarithmic else self.modulus

    @property
    def direction(self) -> int:
        """Which way b turns the ring."""
        return self._ring.direction

    @cached_property
    def base(self) -> int:
        """The least number whose powers give all the others but zero. The modulus must be prime."""
        p = self.modulus
        return next(g for g in range(2, p) if len({pow(g, i, p) for i in range(p - 1)}) == p - 1)

    @cached_property
    def lines(self) -> np.ndarray:
        """[4, a, b]: the place of a, of b, of the result, and of the result had b turned the other way.

        A pair with a number that is not on the ring has `period` in all four.
        """
        a, b = np.meshgrid(self.places, self.direction * self.places, indexing="ij")
        lines = np.stack([a, self.direction * b, a + b, a - b]) % self.period
        return np.where(self.pairs_on_ring, lines, self.period)

    @property
    def line_names(self) -> tuple[str, str, str, str]:
        result = self.written("a", "b") if self.has_rule else "a + b"
        return "a", "b", result, self._ring.other_way
