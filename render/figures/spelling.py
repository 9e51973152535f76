"""American spelling, for the words that figures and captions use."""

import re
from collections.abc import Iterable

AMERICAN = {
    "memoris": "memoriz",
    "generalis": "generaliz",
    "analyse": "analyze",
    "colour": "color",
    "neighbour": "neighbor",
    "centred": "centered",
    "centre": "center",
    "grey": "gray",
    "labelled": "labeled",
    "learnt": "learned",
}
AMERICAN |= {british.capitalize(): word.capitalize() for british, word in AMERICAN.items()}


def spelt(text: str, spelling: str, own_words: Iterable[str] = ()) -> str:
    """`own_words` are the user's, such as a note or a method's name, and stay as they were typed."""
    if spelling != "american":
        return text
    kept = sorted(filter(None, own_words), key=len, reverse=True)
    pattern = "|".join(map(re.escape, [*kept, *AMERICAN]))
    return re.sub(pattern, lambda found: found[0] if found[0] in kept else AMERICAN[found[0]], text)
