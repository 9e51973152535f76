"""Settles the operation and the split of a source that logged its losses.

A wrong split would ruin every measure without a sign. So the stated split must reproduce the log. If it does
not, or if none is stated, the usual ones are tried, and one is taken only if it clearly fits best.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.errors import UserError
from ...training.settings import CHOICES
from .by_answers import guess_by_answers, what_answers_show
from .guesses import Guesses
from .loss_check import ROUGH, LossCheck
from .splits import Guess

CLEAR_LEAD = 5
EXACT = 1e-4
MOST_LISTED = 5


class Match(NamedTuple):
    guess: Guess
    doubt: float
    """See `LossCheck.doubts`."""

    def is_clearly_better_than(self, other: "Match") -> bool:
        # The worse both match, the more of the gap between them is noise.
        return other.doubt > CLEAR_LEAD * self.doubt**2


def settle_by_log(guesses: Guesses, check: LossCheck) -> tuple[Guess, str]:
    """The guess that the log bears out, and a note for the user."""
    if guesses.stated and (rounded := _rounded_up(guesses.stated, guesses, check)):
        return rounded, f"The weights reproduce the {check.subject}."
    guess, note = _best_guess(guesses, check)
    return _rounded_up(guess, guesses, check) or guess, note


def _rounded_up(guess: Guess, guesses: Guesses, check: LossCheck) -> Guess | None:
    """The guess with one more training pair, if only that gives the log to its last digits.

    The paper's code rounds the number of training pairs down, and other programs round it to the nearest.
    """
    if guesses.has_stored_split:
        return None
    one_more = replace(guess, split=replace(guess.split, cut=guess.split.cut + 1))
    error, error_with_one_more = check.exact_errors([guess, one_more])
    return one_more if error_with_one_more < min(EXACT, error / 10) else None


def _best_guess(guesses: Guesses, check: LossCheck) -> tuple[Guess, str]:
    stated = guesses.stated
    own = Match(stated, check.doubts([stated])[0]) if stated else None
    if own and own.doubt <= CLEAR_LEAD:
        return own.guess, f"The weights reproduce the {check.subject}."

    matches = _search(guesses, check, minibatches=False)
    if own and own.doubt < np.inf and not (_has_winner(matches) and matches[0].is_clearly_better_than(own)):
        return own.guess, f"The weights reproduce the {check.subject}."
    if found := _winner(matches, guesses, check):
        return (
            found,
            f"{_problem(guesses)} A search found that {found.flags()} reproduces its {check.subject}.",
        )

    if not matches and any(loss.name == "test_loss" and loss.is_exact for loss in check.logged):
        # The training loss may be that of a minibatch, while the test loss is exact.
        matches = _search(guesses, check, minibatches=True)
        is_stated = stated and check.agrees(stated, minibatches=True) and not _has_winner(matches)
        if found := (stated if is_stated else _winner(matches, guesses, check)):
            searched = "" if stated and found.options() == stated.options() else f"{_problem(guesses)} "
            return found, (
                f"{searched}With {found.flags()}, the weights reproduce the logged test loss. The logged "
                f"training loss differs, as with minibatches or dropout. {check.worst_difference(found)}"
            )

    if stated and check.agrees(stated, ROUGH):
        difference = check.worst_difference(stated)
        return stated, f"The weights reproduce the {check.subject} only roughly. {difference}"
    if stated and not matches and (found := _allowed_by_minibatches(guesses, check)):
        return found, (
            f"The logged training loss differs, as with minibatches or dropout, so the split is not proved. "
            f"{check.worst_difference(found)}{what_answers_show(guesses, check.scores, found)}"
        )
    raise UserError(f"{_problem(guesses, check)}\n{_way_out(matches, guesses, check)}")


def _allowed_by_minibatches(guesses: Guesses, check: LossCheck) -> Guess | None:
    """The stated split, if neither the log nor the network's right answers speak against it."""
    table = next(iter(guesses.learnt_tables(check.scores)), guesses.table)
    if not check.agrees(guesses.on(table), ROUGH, minibatches=True):
        return None
    return guess_by_answers(guesses, check.scores, wants_split=True)


def _search(guesses: Guesses, check: LossCheck, minibatches: bool) -> list[Match]:
    """The usual guesses that agree with the log, the best first."""
    matches: list[Match] = []
    for loss in CHOICES["loss"]:
        for family in guesses.usual(check.scores, loss):
            doubts = check.doubts(family, minibatches=minibatches)
            matches += [Match(family[i], doubts[i]) for i in np.flatnonzero(doubts < np.inf)]
        if matches:
            break
    return sorted(matches, key=lambda match: match.doubt)


def _has_winner(matches: list[Match]) -> bool:
    return len(matches) == 1 or (len(matches) > 1 and matches[0].is_clearly_better_than(matches[1]))


def _winner(matches: list[Match], guesses: Guesses, check: LossCheck) -> Guess | None:
    """The clear best of those that suit the user's options, which are never overruled."""
    if len(check.logged) < 2 and not guesses.has_stored_split:
        # Among thousands of guesses, some will match a single number by chance.
        return None
    if _has_winner(matches) and matches[0].guess.contradicts(guesses.asked):
        cure = f"These options reproduce its log: {matches[0].guess.flags()}"
        raise UserError(f"{_problem(guesses, check)}\n{cure}")
    allowed = [match for match in matches if not match.guess.contradicts(guesses.asked)]
    if not _has_winner(allowed) and "train_fraction" in guesses.hints:
        # Cuts a few pairs apart give much the same losses, and the config's fraction tells them apart.
        near_best = [match for match in allowed if not allowed[0].is_clearly_better_than(match)]
        allowed = [m for m in near_best if m.guess.split.train_fraction == guesses.hints["train_fraction"]]
    return allowed[0].guess if _has_winner(allowed) else None


def _problem(guesses: Guesses, check: LossCheck | None = None) -> str:
    if not guesses.stated:
        return f"{guesses.name} does not state its split."
    problem = f"{guesses.name} does not match {guesses.stated.flags()}."
    return f"{problem} {check.worst_difference(guesses.stated)}" if check else problem


def _way_out(matches: list[Match], guesses: Guesses, check: LossCheck) -> str:
    if matches:
        lines = [f"Its {check.subject} cannot settle the split. Each line here agrees with the log:"]
        lines += [f"  {match.guess.flags()}" for match in matches[:MOST_LISTED]]
        if len(matches) > MOST_LISTED:
            lines.append(f"  and {len(matches) - MOST_LISTED:,} more.")
        other_way = "" if "split" in guesses.asked else ", or --split FILE"
        return "\n".join([*lines, f"Give the options of the right line{other_way}."])
    cures = [f"Nothing usual reproduces its {check.subject}. {guesses.advice()}."]
    if not {"operation", "table"} & guesses.asked.keys():
        cures.append("For another task, set --operation or --table.")
    if "loss" not in guesses.asked:
        cures.append("If it logged another kind of loss, add --loss other.")
    return " ".join(cures)
