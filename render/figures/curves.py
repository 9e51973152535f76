"""The figures that follow a measure through training."""

import numpy as np

from ...story import wording
from ...story.labels import listed, percent, short
from ...story.moments import Moments
from ...story.wording import at_step, caption
from .charts import DASHED, DOTTED, THICK, THIN, Chart, Curve, draw_charts, family, measure
from .sheet import Sheet

EXCLUDED = "excluded loss, on training pairs, removes them"


def loss_chart(s: Sheet, *others: str) -> Chart:
    names = ["train_loss", "test_loss", *(others if s.run.key_frequencies else ())]
    return Chart("loss", [measure(s, name) for name in names], log=True)


def accuracy_chart(s: Sheet) -> Chart:
    curves = [measure(s, "train_accuracy"), measure(s, "test_accuracy")]
    return Chart("accuracy", curves, limits=(0, 1), percent=True)


def gini_chart(s: Sheet) -> Chart:
    curves = [measure(s, "gini_embedding"), measure(s, "gini_neuron_logit")]
    return Chart("Gini coefficient", curves, limits=(0, 1))


def weights_chart(s: Sheet) -> Chart:
    return Chart("squared weights", [measure(s, "sum_squared_weights")])


def losses(s: Sheet) -> str:
    draw_charts(s, loss_chart(s))
    run, last = s.run, s.subject.last
    return caption(
        f"Cross-entropy loss of {wording.model(run)}.",
        f"Training loss is {short(run.measures.train_loss[last])} and test loss "
        f"{short(run.measures.test_loss[last])} {at_step(run, last)}.",
        wording.phases(run),
    )


def accuracies(s: Sheet) -> str:
    draw_charts(s, accuracy_chart(s))
    run, m = s.run, s.run.measures

    def course(step: int | None, accuracy: np.ndarray) -> str:
        return f"ends at {percent(accuracy[-1])}" if step is None else f"reaches 99% at step {step:,}"

    return caption(
        f"Accuracy of {wording.model(run)}.",
        f"Training accuracy {course(run.story.fitted_step, m.train_accuracy)}, "
        f"and test accuracy {course(run.story.grokking_step, m.test_accuracy)}.",
        wording.phases(run),
    )


def progress(s: Sheet) -> str:
    run = s.run
    if not run.key_frequencies:
        return caption(losses(s), "With no key frequencies, the run has no restricted or excluded loss.")
    draw_charts(s, loss_chart(s, "restricted_loss", "excluded_loss"))
    return caption(
        f"Progress measures for {wording.model(run)}.",
        f"{_restricted(s)}; {EXCLUDED}.",
        _over(
            s, "circuit formation", test_loss="test", restricted_loss="restricted", excluded_loss="excluded"
        ),
        wording.keys(run),
        wording.phases(run),
    )


def lag(s: Sheet) -> str:
    run, window = s.run, s.subject.window
    ratio = Curve("lag", run.measures.lag, s.theme.weights, THICK)
    draw_charts(s, Chart("test loss ÷ restricted loss", [ratio], log=True, level=1))
    peak = int(window[ratio.values[window].argmax()])
    return caption(
        "How far the whole model lags behind the circuit inside it: test loss divided by restricted loss.",
        f"The ratio is largest, {wording.large(ratio.values[peak])}, {at_step(run, peak)}.",
        wording.keys(run),
        wording.phases(run),
    )


def excluded(s: Sheet) -> str:
    run, ks, last = s.run, s.subject.named_keys, s.subject.last
    each = run.measures.excluded_loss_by_frequency[:, np.array(ks) - 1]
    whole = Curve("none removed", run.measures.train_loss, s.theme.ink, THICK)
    draw_charts(s, Chart("excluded loss", [*family(s, [f"k = {k}" for k in ks], each), whole], log=True))
    return caption(
        f"Training loss with the logits' wave in {wording.result(run)} removed at one key frequency $k$, "
        "or at none.",
        _strongest(s),
        f"Removing frequency {ks[each[last].argmax()]} does most harm {at_step(run, last)}: "
        f"the loss is {short(each[last].max())}, against {short(whole.values[last])}.",
        wording.keys(run),
        wording.phases(run),
    )


def restricted(s: Sheet) -> str:
    run, m, theme, share = s.run, s.run.measures, s.theme, s.run.trained.mean()
    curves = [
        Curve("restricted, training pairs", m.restricted_loss_train, theme.restricted, DASHED),
        Curve("restricted, test pairs", m.restricted_loss_test, theme.test, THIN),
        Curve(
            "whole model, all pairs", share * m.train_loss + (1 - share) * m.test_loss, theme.weights, THICK
        ),
        Curve("worst frequency removed", m.worst_excluded_loss, theme.excluded, DOTTED),
    ]
    draw_charts(s, Chart("loss", curves, log=True))
    return caption(
        f"{_restricted(s)}, so it depends on the answer alone and its values on training and test pairs "
        "agree by construction; the evidence is in when it falls.",
        _over(s, "circuit formation", restricted_loss_test="restricted test", test_loss="test"),
        "Also shown are the whole model's loss on all pairs, and its training loss without the one frequency "
        "whose removal does most harm at that step, which needs no hindsight.",
        wording.keys(run),
        wording.phases(run),
    )


def gini(s: Sheet) -> str:
    draw_charts(s, gini_chart(s))
    run, m, last = s.run, s.run.measures, s.subject.last
    return caption(
        "Gini coefficients of the Fourier norms of the embedding W_E and of the readout W_L, which maps "
        "neurons to logits; 0 is a flat spectrum and 1 a single component.",
        f"They are {m.gini_embedding[last]:.2f} and {m.gini_neuron_logit[last]:.2f} {at_step(run, last)}.",
        wording.phases(run),
    )


def weights(s: Sheet) -> str:
    draw_charts(s, weights_chart(s))
    run, window, total = s.run, s.subject.window, s.run.measures.sum_squared_weights
    peak, last = int(window[total[window].argmax()]), s.subject.last
    decay = (
        "" if run.stated("weight_decay") is None else f", under weight decay {run.settings.weight_decay:g}"
    )
    later = f", and is {short(total[last])} {at_step(run, last)}" if peak != last else ""
    return caption(
        f"The sum of squares of all parameters{decay}.",
        f"It is largest, {short(total[peak])}, {at_step(run, peak)}{later}.",
        wording.phases(run),
    )


def matrices(s: Sheet) -> str:
    run, window, squares = s.run, s.subject.window, s.run.measures.squared_weights_by_matrix
    names, last = list(run.shapes), squares[s.subject.last]
    # Biases start at zero, and the decades that they climb through would flatten everything else.
    high = squares[window].max()
    low = max(squares[window].min(), high / 1e6)
    curves = family(s, names, squares, marked=False)
    chart = Chart("squared weights", curves, log=True, limits=(low, high), label_ends=True)
    draw_charts(s, chart, height=1.7 if s.narrow else 2.1)
    return caption(
        "The sum of squares of each weight matrix and bias.",
        f"{names[last.argmax()]} holds the largest share {at_step(run, s.subject.last)}, "
        f"{percent(last.max() / last.sum())}.",
        "The smallest values fall below the axis." if squares[window].min() < low else "",
        wording.phases(run),
    )


def sharpness(s: Sheet) -> str:
    run, m, ks = s.run, s.run.measures, s.subject.named_keys
    each = m.clock_sharpness[:, [run.key_frequencies.index(k) for k in ks]]
    curves = family(s, [f"k = {k}" for k in ks], each)
    if run.control_frequency:
        label = f"k = {run.control_frequency} (control)"
        curves.append(Curve(label, m.clock_sharpness[:, -1], s.theme.muted, DOTTED))
    curves.append(Curve("test accuracy", m.test_accuracy, s.theme.ink, THICK))
    low = min(0, *(curve.values[s.subject.window].min() for curve in curves))
    draw_charts(s, Chart("sharpness or accuracy", curves, limits=(low, 1)))
    index = Moments(run).stirring
    return caption(
        "Clock sharpness beside test accuracy. Sharpness is the mean cosine, over test pairs, of the angle "
        "between the right answer and where the logits point on the clock of frequency $k$.",
        f"The key clocks drawn average {wording.signed(each[index].mean(), 2)} {at_step(run, index)}, "
        f"when test accuracy is {percent(m.test_accuracy[index])}.",
        _strongest(s),
        "The control is not a key frequency." if run.control_frequency else "",
        wording.keys(run),
        wording.phases(run),
    )


def four_panel(s: Sheet) -> str:
    draw_charts(
        s, loss_chart(s, "excluded_loss"), loss_chart(s, "restricted_loss"), gini_chart(s), weights_chart(s)
    )
    return caption(
        f"Progress measures for {wording.model(s.run)}, after Figure 7 of Nanda et al. (2023).",
        f"(a) Excluded loss removes the logits' waves in {wording.result(s.run)} at the key frequencies, "
        "on training pairs.",
        "(b) Restricted loss keeps only those waves.",
        "(c) Gini coefficients of the Fourier norms of the embedding W_E and the readout W_L.",
        "(d) The sum of squares of all parameters.",
        wording.keys(s.run),
        wording.phases(s.run),
    )


def _restricted(s: Sheet) -> str:
    return f"Restricted loss keeps only the logits' waves in {wording.result(s.run)} at the key frequencies"


def _strongest(s: Sheet) -> str:
    shown = len(s.subject.named_keys)
    return f"Only the {shown} strongest key frequencies are drawn." * (shown < len(s.run.key_frequencies))


def _over(s: Sheet, name: str, **kinds: str) -> str:
    """How some losses change across a phase, if the run has it."""
    run, phase = s.run, s.run.story.phase(name)
    if not phase:
        return ""
    ends = [run.nearest(phase.start), run.nearest(phase.end)]
    changes = [
        "{} loss {}from {} to {}".format(
            kind, "goes " * (not i), *map(short, getattr(run.measures, key)[ends])
        )
        for i, (key, kind) in enumerate(kinds.items())
    ]
    return f"Over {name}, {listed(changes)}."
