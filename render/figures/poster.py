"""The run on one page."""

from ...story import wording
from ...story.wording import at_step, caption
from . import curves
from .charts import draw_charts
from .clocks import draw_clocks
from .plaids import draw_plaids
from .sheet import LARGE, LINE, SMALL, Sheet
from .spectra import draw_spectra


def poster(s: Sheet) -> str:
    """A column has room for the two main curves alone."""
    run, settings, when = s.run, s.run.settings, at_step(s.run, s.subject.index)
    grokking = run.story.grokking_step
    outcome = run.story.outcome.value + ("" if grokking is None else f" at step {grokking:,}")
    s.heading(f"{run.arithmetic.formula}: {outcome}", 12, weight="bold")
    s.heading(
        f"One-layer transformer of width {settings.d_model}, {settings.heads} heads, "
        f"{settings.neurons} neurons; "
        f"{run.trained.mean():.0%} of pairs for training; {run.recipe}.",
        SMALL,
        color=s.theme.muted,
    )
    s.y += 0.06
    charts = [curves.accuracy_chart(s), curves.loss_chart(s, "restricted_loss", "excluded_loss")]
    if s.narrow:
        draw_charts(s, *charts, height=0.8)
    else:
        draw_charts(s, *charts, curves.gini_chart(s), curves.weights_chart(s), height=0.95)
        draw_spectra(s, height=0.75)
    notes = []
    clocks = [(draw_clocks, "Clocks")] if run.clocks else []
    for draw, heading in (*clocks, (draw_plaids, "Neurons over all pairs")):
        s.letter(0, s.y + 0.05)
        s.text(0.23, s.y + 0.05 + LINE / 2, f"{heading} {when}", LARGE, ha="left")
        s.y += LINE + 0.08
        notes.append(draw(s, 0.75 if s.narrow else 0.9))
    hindsight = (
        f"Key frequencies and the clocks' planes are chosen with hindsight {at_step(run, run.reference)}."
    )
    return caption(
        f"An overview of {wording.model(run)}.",
        "" if s.narrow else f"Spectra are {when}.",
        hindsight if run.clocks else "The run has no key frequencies, and so no clocks.",
        *notes,
    )
