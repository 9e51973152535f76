"""What the `maths` scene may say: the share of variance that each of the paper's identities explains."""

from ..analysis.results import Analysis
from . import speech
from .entries import Claim, Fact, claim

GOOD_FIT = 0.8


def _share(name: str) -> Fact:
    return Fact(lambda run: speech.percent(run.explained[name]) if name in run.explained else None, ("keys",))


def _is_measured(name: str) -> Claim:
    return Claim(lambda run: name in run.explained, ("keys",))


embedding_explained, embedding_measured = _share("embedding"), _is_measured("embedding")
neurons_explained, neurons_measured = _share("neurons"), _is_measured("neurons")
readout_explained, readout_measured = _share("readout"), _is_measured("readout")
products_explained, logits_explained = _share("products"), _share("logits")


@claim("keys")
def identities_hold(run: Analysis) -> object:
    return min(run.explained.values()) >= GOOD_FIT
