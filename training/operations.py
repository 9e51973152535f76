"""The operations that a model can be trained on, and the ring of numbers on which each is a rotation."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np


class Words(NamedTuple):
    sign: str
    noun: str
    """One cell of the table."""
    verb: str
    subject: str
    equals: str = "="


OPERATIONS = {
    "add": Words("+", "sum", "add", "addition"),
    "subtract": Words("−", "difference", "subtract", "subtraction"),
    "multiply": Words("×", "product", "multiply", "multiplication"),
    "random": Words("&", "pair", "answer", "random labels", "→"),
}


def is_prime(number: int) -> bool:
    return number > 1 and all(number % divisor for divisor in range(2, math.isqrt(number) + 1))


@dataclass(frozen=True)
class Arithmetic:
    """Multiplying adds discrete logarithms, so its ring is the powers of `base`, and zero is not on it.

    Random labels have no rule. As a control, they are measured on the ring of addition.
    """

    modulus: int
    operation: str = "add"

    @property
    def words(self) -> Words:
        return OPERATIONS[self.operation]

    @property
    def multiplies(self) -> bool:
        return self.operation == "multiply"

    @property
    def has_rule(self) -> bool:
        return self.operation != "random"

    @property
    def period(self) -> int:
        """How many numbers are on the ring."""
        return self.modulus - self.multiplies

    @property
    def direction(self) -> int:
        """Which way b turns the ring."""
        return -1 if self.operation == "subtract" else 1

    @cached_property
    def base(self) -> int:
        """The least number whose powers give all the others but zero. The modulus must be prime."""
        p = self.modulus
        return next(g for g in range(2, p) if len({pow(g, i, p) for i in range(p - 1)}) == p - 1)

    @cached_property
    def order(self) -> np.ndarray:
        """The numbers around the ring, and then zero if it stands apart."""
        if self.multiplies:
            return np.array([*(pow(self.base, i, self.modulus) for i in range(self.period)), 0])
        return np.arange(self.modulus)

    @cached_property
    def places(self) -> np.ndarray:
        """[number]: where it comes in `order`."""
        return np.argsort(self.order)

    @cached_property
    def on_ring(self) -> np.ndarray:
        """[number]"""
        return self.places < self.period

    @cached_property
    def pairs_on_ring(self) -> np.ndarray:
        """[a, b]"""
        return np.outer(self.on_ring, self.on_ring)

    @cached_property
    def table(self) -> np.ndarray:
        """[a, b]: the result of the operation."""
        return self.unwrapped(*np.indices((self.modulus, self.modulus))) % self.modulus

    def unwrapped(self, a: Any, b: Any) -> Any:
        return a * b if self.multiplies else a + self.direction * b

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
        results = {"subtract": ("a − b", "a + b"), "multiply": ("a × b", "a ÷ b")}
        return "a", "b", *results.get(self.operation, ("a + b", "a − b"))

    @property
    def formula(self) -> str:
        rule = f"({self.line_names[2]})" if self.has_rule else self.words.subject
        return f"{rule} mod {self.modulus}"

    @property
    def score_title(self) -> str:
        return f"{self.words.noun.capitalize()}s answered correctly"

    def written(self, a: int, b: int, answer: int | None = None) -> str:
        return f"{a} {self.words.sign} {b}" + ("" if answer is None else f" {self.words.equals} {answer}")
