"""The run on one page."""

from . import curves, wording
from .charts import draw_charts
from .clocks import draw_clocks
from .plaids import draw_plaids
from .sheet import LARGE, LINE, SMALL, Sheet
from .spectra import draw_spectra
from .wording import at_step, caption


def poster(s: Sheet) -> str:
    """A column has room for the two main curves alone."""
    run, settings, when = s.run, s.run.settings, at_step(s.run, s.subject.index)
    grokking = run.story.grokking_step
    outcome = run.story.outcome.value + ("" if grokking is None else f" at step {grokking:,}")
    s.heading(f"(a + b) mod {run.modulus}: {outcome}", 12, weight="bold")
    s.heading(
        f"One-layer transformer of width {settings.d_model}, {settings.heads} heads, "
        f"{settings.neurons} neurons; "
        f"{run.trained.mean():.0%} of pairs for training; AdamW, learning rate {settings.lr:g}, weight decay "
        f"{settings.weight_decay:g}; seed {settings.seed}.",
        SMALL,
        color=s.theme.muted,
    )
    s.y += 0.06
    charts = {
        "Accuracy.": curves.accuracy_chart(s),
        "Losses.": curves.loss_chart(s, "restricted_loss", "excluded_loss"),
    }
    if not s.narrow:
        charts["Gini coefficients of the Fourier norms of the embedding and readout."] = curves.gini_chart(s)
        charts["The sum of squares of all parameters."] = curves.weights_chart(s)
    parts = list(charts)
    draw_charts(s, *charts.values(), height=0.8 if s.narrow else 1.0)
    if not s.narrow:
        draw_spectra(s, height=0.78)
        parts += [f"The {matrix}'s Fourier spectrum {when}." for matrix in ("embedding", "readout")]
    for draw, part in (
        (draw_clocks, f"Clocks {when}"),
        (draw_plaids, f"Neurons over all pairs {when}"),
    ):
        s.letter(0, s.y + 0.05)
        s.text(0.23, s.y + 0.05 + LINE / 2, part, LARGE, ha="left")
        s.y += LINE + 0.08
        parts.append(caption(f"{part}.", draw(s)))
    return caption(
        f"The training of {wording.model(run)}.",
        *(f"({letter}) {part}" for letter, part in zip("abcdefgh", parts, strict=False)),
        wording.keys(run),
        wording.phases(run),
    )
