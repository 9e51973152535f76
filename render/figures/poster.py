"""The run on one page, with whichever parts it has."""

from ...story import claims, wording
from ...story.charts import CHARTS
from ...story.labels import capitalised
from ...story.settings import SETTINGS
from ...story.wording import caption
from .charts import draw_charts
from .clocks import draw_clocks, what_is_drawn
from .plaids import draw_plaids
from .sheet import LINE, Sheet
from .spectra import draw_spectra
from .typeface import LARGE, SMALL


def poster(s: Sheet) -> str:
    """A column has room for the two main curves alone."""
    run, when, span = s.run, s.run.at_step(s.subject.index), s.options.span
    grokking = run.story.grokking_step
    outcome = run.story.outcome.value + ("" if grokking is None else f" by step {grokking:,}")
    s.heading(run.arithmetic.formula + ("" if claims.unjudged(run) else f": {outcome}"), 12, weight="bold")
    s.heading(_recipe(s), SMALL, color=s.theme.muted)
    s.y += 0.06
    names = [
        "accuracies",
        "progress" if run.has("keys") else "losses",
        *([] if s.narrow else ["gini", "weights"]),
    ]
    if len(s.subject.window) > 1:
        entries = [CHARTS[name] for name in names if not CHARTS[name].obstacle(run, span)]
        draw_charts(s, *(entry.build(run, span) for entry in entries), height=0.8 if s.narrow else 0.95)
    has_spectra = run.has("ring") and not s.narrow
    if has_spectra:
        draw_spectra(s, height=0.75)
    parts = [(draw_clocks, capitalised(what_is_drawn(run)))] if run.has("keys", "embedding") else []
    parts += [(draw_plaids, "Neurons over all pairs")] if run.has("neurons") else []
    notes = []
    for draw, heading in parts:
        s.letter(0, s.y + 0.05)
        s.text(
            0.23,
            s.y + 0.05 + LINE / 2,
            f"{heading} {when}" if claims.dated(run) else heading,
            LARGE,
            ha="left",
        )
        s.y += LINE + 0.08
        notes.append(draw(s, 0.75 if s.narrow else 0.9))
    return caption(
        f"An overview of {wording.model(run)}.",
        f"Spectra are {when}." if has_spectra and claims.dated(run) else "",
        wording.keys(run) if run.has("ring") else "",
        *notes,
    )


def _recipe(s: Sheet) -> str:
    """Only the settings that are known to have held throughout."""
    run, built, share = s.run, s.run.architecture, wording.train_share(s.run)
    sizes = {"d_model": built.width, "heads": built.heads, "neurons": built.neurons}
    network = [wording.network(run), *(SETTINGS[name].named(size) for name, size in sizes.items() if size)]
    steady = {name: wording.steady(run, name) for name in ("lr", "weight_decay")} | {
        "seed": run.stated("seed")
    }
    training = [
        "" if share is None else f"{share:.0%} of pairs for training",
        run.method or ("" if run.origin else "AdamW"),
        *(SETTINGS[name].named(value) for name, value in steady.items() if value is not None),
    ]
    return capitalised("; ".join(filter(None, [", ".join(network), ", ".join(filter(None, training))]))) + "."
