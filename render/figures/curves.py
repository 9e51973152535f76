"""The figures that follow measures through training. The story defines their curves and sentences."""

from dataclasses import replace

from ...story import wording
from ...story.charts import CHARTS, ChartEntry
from ...story.curves import Chart, chart_of
from ...story.wording import caption
from .charts import draw_apart, draw_charts
from .phase_bands import has_phases
from .sheet import Sheet


def one_chart(s: Sheet, entry: ChartEntry) -> str:
    chart = entry.build(s.run, s.options.span)
    draw_charts(s, chart)
    return _caption(s, chart, entry.uses_keys)


def progress(s: Sheet, losses: ChartEntry) -> str:
    if obstacle := CHARTS["progress"].obstacle(s.run, s.options.span):
        return caption(one_chart(s, losses), f"There is no restricted or excluded loss, since {obstacle}.")
    return one_chart(s, CHARTS["progress"])


def matrices(s: Sheet, entry: ChartEntry) -> str:
    chart = entry.build(s.run, s.options.span)
    draw_apart(s, chart)
    return _caption(s, replace(chart, reading=f"{chart.reading} Each panel has the others in grey."), False)


def four_panel(s: Sheet) -> str:
    run, span, losses = s.run, s.options.span, ("train_loss", "test_loss")
    gini, weights = (CHARTS[name].build(run, span) for name in ("gini", "weights"))
    with_each = [chart_of(run, [*losses, name], span) for name in ("excluded_loss", "restricted_loss")]
    draw_charts(s, *with_each, gini, weights)
    return caption(
        f"Progress measures for {wording.model(run)}, after Figure 7 of Nanda et al. (2023).",
        f"(a) Excluded loss removes the logits’ waves in {wording.result(run)} at the key frequencies, "
        "on training pairs.",
        "(b) Restricted loss keeps only those waves.",
        f"(c) {gini.reading} (d) {weights.reading}",
        wording.keys(run),
        phases(s),
    )


def phases(s: Sheet) -> str:
    return wording.phases(s.run) if has_phases(s) else ""


def _caption(s: Sheet, chart: Chart, uses_keys: bool) -> str:
    keys = wording.keys(s.run) if uses_keys else ""
    return caption(
        f"{chart.title} for {wording.model(s.run)}.", chart.reading, chart.finding, keys, phases(s)
    )
