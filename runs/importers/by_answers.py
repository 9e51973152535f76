"""Settles the operation and the split of a source that has no logged losses.

Nothing can be proved then. But a network learns its training pairs first, so the pairs that an early
checkpoint gets right can still show the split, or show that a stated one is wrong.
"""

from dataclasses import replace

import numpy as np

from ...core.errors import UserError
from .guesses import SHUFFLE_OPTIONS, Guesses
from .scores import PairScores
from .splits import NO_FLUKE, Guess, usual_fractions

FITTED = 0.95
"""A checkpoint with this share of a split's training pairs right says nothing against that split."""


def settle_by_answers(guesses: Guesses, scores: PairScores, wants_split: bool) -> tuple[Guess, str]:
    """The likeliest guess, and a note for the user."""
    guess = guess_by_answers(guesses, scores, wants_split)
    if not guess.split.cut and wants_split and any(name in guesses.asked for name in SHUFFLE_OPTIONS):
        raise UserError(f"{guesses.name} has no logged losses to find its split by. {guesses.advice()}.")
    found = what_answers_show(guesses, scores, guess)
    if guess.split.cut:
        return guess, f"{guesses.name} has no logged losses, so the split cannot be proved.{found}"
    cure = f" {guesses.advice()}, if you know the split." if wants_split else ""
    return guess, (
        f"{guesses.name} has no split, so training and test cannot be told apart, and only the measures over "
        f"all pairs are made.{found}{cure}"
    )


def what_answers_show(guesses: Guesses, scores: PairScores, guess: Guess) -> str:
    """A sentence to add to a note, unless `guess` is just what was stated."""
    if "operation" not in guesses.hints and not guesses.learnt_tables(scores):
        return " Its answers show no operation, so addition is assumed. --operation or --table sets another."
    stated = guesses.stated or guesses.on(guesses.table)
    return "" if guess.options() == stated.options() else f" Its right answers show {guess.flags()}."


def guess_by_answers(guesses: Guesses, scores: PairScores, wants_split: bool) -> Guess:
    learnt = guesses.learnt_tables(scores)
    table = learnt[0] if learnt else guesses.table
    # A network that has learnt some other task must not be measured as if it were bad at adding.
    if "operation" not in guesses.hints and scores.show_another_task(table, table.pairs):
        raise UserError(
            f"{guesses.name} is sure of its answers, and they suit no operation that grokfilm knows. "
            "Give its answers with --table FILE. If it is a usual operation, check the modulus and the "
            "model, or set --operation."
        )
    # With too small a modulus, the sums that do not wrap round would still look learnt.
    if learnt and (share := scores.share_beyond_modulus()) > 0.5 / guesses.modulus:
        raise UserError(
            f"{guesses.name} answers {share:.0%} of the pairs with {guesses.modulus} or more, so its modulus "
            f"is not {guesses.modulus}. Check --modulus."
        )
    guess = guesses.on(table)
    if wants_split:
        guess = _memorised_split(guesses, scores, guess) or _larger_split(guesses, scores, guess) or guess

    stated = guesses.stated or guesses.on(guesses.table)
    if guess.contradicts(guesses.asked) and (
        guess.split.cut or guess.table.operation != stated.table.operation
    ):
        raise UserError(
            f"{guesses.name} does not match {stated.flags()}, going by the pairs that it gets right.\n"
            f"These options suit it: {guess.flags()}"
        )
    return guess


def _memorised_split(guesses: Guesses, scores: PairScores, guess: Guess) -> Guess | None:
    """One whose training pairs some checkpoint has all right, beyond chance, while `guess` has not."""
    table, train = guess.table, guess.split.train
    rights = [
        right for right in scores.right(table).values() if not len(train) or right[train].mean() < FITTED
    ]
    best, least_chance = None, np.log(NO_FLUKE)
    for family in guesses.usual(scores) if rights and not guesses.has_stored_split else ():
        if family[0].table.operation != table.operation:
            continue
        for right in rights:
            streak = _streak(right[family[0].split.order])
            luck = max(right[table.pairs].mean(), right[train].mean() if len(train) else 0, 1 / table.modulus)
            for other in family:
                log_chance = other.split.cut * np.log(luck)
                if other.split.cut <= streak and log_chance < least_chance:
                    best, least_chance = other, log_chance
    return best


def _larger_split(guesses: Guesses, scores: PairScores, guess: Guess) -> Guess | None:
    """The same shuffle cut later, if a checkpoint has the first test pairs all right, beyond chance."""
    split = guess.split
    if guesses.has_stored_split or not split.cut:
        return None
    fractions = usual_fractions(len(split.order), guesses.hints)
    for right in scores.right(guess.table).values():
        streak = _streak(right[split.order])
        cut = max((cut for cut in fractions if split.cut < cut <= streak), default=split.cut)
        if right[split.order[split.cut :]].mean() ** (cut - split.cut) < NO_FLUKE:
            return replace(guess, split=split.cut_at(fractions[cut]))
    return None


def _streak(right: np.ndarray) -> int:
    """How many come before the first that is wrong."""
    return int(np.append(right, False).argmin())
