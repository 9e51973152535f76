"""A run's place between a known clock and a known pizza, by the two measures of Zhong et al. (2023)."""

from matplotlib.axes import Axes

from ...story import circuit_claims, wording
from ...story.labels import capitalised
from ...story.measures import MEASURES
from ...story.moments import Moments
from ...story.wording import caption, signed
from . import panels, pointers, ticks, tiles
from .sheet import Sheet

# Of Model A (the pizza) and Model B (the clock) in "The Clock and the Pizza", arXiv:2306.17844.
REFERENCES = {
    "gradient_symmetricity": {"pizza": 0.9937, "clock": 0.3336},
    "distance_irrelevance": {"pizza": 0.17, "clock": 0.85},
}
MARGIN = 0.25


def clock_or_pizza(s: Sheet) -> str:
    run, moments = s.run, Moments(s.run)
    found = {name: value for name in REFERENCES if (value := moments.at_reference(name)) is not None}
    columns = panels.abreast(s, len(found))
    pitch, nearer = s.width / columns, []
    for place, (name, value) in enumerate(found.items()):
        height, known = 0.16 * s.stretch, REFERENCES[name]
        ax = s.axes(place % columns * pitch + MARGIN, s.y + pointers.ROOM_ABOVE, pitch - 2 * MARGIN, height)
        _draw_scale(s, ax, name, value)
        if place % columns == columns - 1:
            s.y += pointers.ROOM_ABOVE + height + panels.BELOW + 0.06
        side = "pizza" if abs(value - known["pizza"]) < abs(value - known["clock"]) else "clock"
        nearer.append(f"{MEASURES[name].noun} is {signed(value, 2)}, nearer the {side}’s {known[side]:.2f}")
    return caption(
        f"Clock or pizza, for {wording.model(run)}, {run.at_step(run.reference)}.",
        "A clock adds the two numbers’ angles, and a pizza starts from the mean of their embeddings. The two "
        "reference values on each scale are those of Models A and B of Zhong et al. (2023).",
        f"{capitalised('; '.join(nearer))}.",
        "By these measures the network is a pizza." if circuit_claims.is_pizza(run) else "",
        *(
            f"{capitalised(MEASURES[name].noun)} could not be measured."
            for name in REFERENCES
            if name not in found
        ),
    )


def _draw_scale(s: Sheet, ax: Axes, name: str, value: float) -> None:
    theme, known = s.theme, REFERENCES[name]
    panels.frame(s, ax)
    ax.spines["left"].set_visible(False)
    ax.set(xlim=(min(value - 0.03, 0), 1), ylim=(-1, 1), yticks=[])
    ticks.linear(s, ax, "x")
    ax.xaxis.label.set_text(MEASURES[name].noun)
    ax.plot(list(known.values()), [0, 0], color=theme.grid, linewidth=s.pt(2.5))
    marks = [
        (known["pizza"], tiles.marker(s, 6, "v", theme.first, "pizza")),
        (known["clock"], tiles.marker(s, 6, "o", theme.second, "clock")),
        (value, tiles.marker(s, 9, "*", theme.accent, "this run") | {"markeredgewidth": s.pt(0.4)}),
    ]
    for x, mark in marks:
        ax.plot([x], [0], clip_on=False, markeredgecolor=theme.background, **mark)
    names = [f"{mark['label']} {signed(x, 2)}" for x, mark in marks]
    pointers.above(s, ax, [x for x, _ in marks], names, [mark["color"] for _, mark in marks], (0.2, 0.2))
