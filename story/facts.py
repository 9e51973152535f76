"""Every placeholder of a script: each public claim and fact in `SOURCES`, under its function's name."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import Any

from ..analysis.results import Analysis
from . import circuit_claims, claims, film_facts, identities, phase_claims, short_facts, values
from .entries import Claim, Fact

SOURCES = (values, claims, circuit_claims, phase_claims, film_facts, identities, film_facts, short_facts)
ENTRIES: dict[str, Claim | Fact] = {
    name: entry
    for source in SOURCES
    for name, entry in vars(source).items()
    if isinstance(entry, Claim | Fact) and not name.startswith("_")
}

Facts = ChainMap[str, str | bool]

NO_RUN_YET: Facts = ChainMap(
    {"natural_order": True}, {name: isinstance(entry, Claim) or "0" for name, entry in ENTRIES.items()}
)
"""Stands in for `facts_of`, so that a script is checked before training."""


class _OnRequest(Mapping[str, str | bool]):
    def __init__(self, run: Analysis) -> None:
        self._run = run
        self._known: dict[str, str | bool] = {}

    def __getitem__(self, name: str) -> str | bool:
        if name not in self._known:
            self._known[name] = ENTRIES[name](self._run)
        return self._known[name]

    def __contains__(self, name: object) -> bool:
        return name in ENTRIES

    def __iter__(self) -> Iterator[str]:
        return iter(ENTRIES)

    def __len__(self) -> int:
        return len(ENTRIES)


def facts_of(run: Analysis, natural_order: bool = False) -> Facts:
    """Each is worked out when it is first read. `facts | {…}` adds others, and reads none."""
    # ChainMap writes only to its first mapping, so the second need not be mutable.
    on_request: Any = _OnRequest(run)
    return ChainMap({"natural_order": natural_order}, on_request)
