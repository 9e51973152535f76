"""The narration and the rendering of runs side by side."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from num2words import num2words

from ...analysis.phases import MOSTLY
from ...analysis.results import Analysis
from ...assets.theme import FOLDER
from ...core.progress import SILENT, Reporter
from ...scenes.catalogue import CIRCUIT, Entry
from ...scenes.comparison import Comparison
from ...story import labels
from ...story.facts import Facts, facts_of
from ...story.settings import SETTINGS
from ...story.speech import whole
from .captions import Word
from .options import VideoOptions
from .renderer import VideoRenderer
from .script import Beat, read_script

SCENE = "compare"
SCRIPT = FOLDER / "compare.txt"
LONGEST_TITLE = 255
"""PowerPoint's limit."""
PLACES = {2: ("left", "right"), 3: ("left", "middle", "right"), 4: ("first", "second", "third", "fourth")}
# While the script is filled in, a name's braces are hidden, lest they be read as {shown|spoken}.
_HIDE, _RESTORE = str.maketrans("{}", "\ue000\ue001"), str.maketrans("\ue000\ue001", "{}")


class ComparisonRenderer(VideoRenderer):
    """Speech, frames and receipts are cached in the first run's folder."""

    default_script = SCRIPT

    def __init__(self, comparison: Comparison, options: VideoOptions, reporter: Reporter = SILENT) -> None:
        self.comparison, self.catalogue = comparison, {SCENE: Entry("Side by side", "compare.Compare")}
        super().__init__(comparison.runs[0], options, reporter)

    @property
    def subject(self) -> Comparison:
        return self.comparison

    @cached_property
    def title(self) -> str:
        return " against ".join(name.text for name in self.comparison.names)[:LONGEST_TITLE]

    def scenes(self, name: str) -> list[str]:
        return [SCENE]

    def narration(self) -> list[Beat]:
        """`name` and `verdict` are spoken once for each run. Beats with nothing to show are left out."""
        comparison, columns = self.comparison, range(len(self.comparison.runs))
        filled = [read_script(self.options.script, comparison_facts(comparison, i), SCRIPT) for i in columns]
        repeated = {"name": columns, "verdict": [column for _, column in comparison.verdicts]}
        has_clocks = any(run.clocks for run in comparison.runs)
        wanted = {
            "wait": comparison.stirring > comparison.fitted,
            "finish": comparison.verdicts[-1][0] < comparison.steps[-1],
            "inside": has_clocks,
            "clocks": has_clocks,
            "weights": "weight_decay" in comparison.differences,
        }
        beats = []
        for versions in zip(*filled, strict=True):
            name = versions[0].name
            part = name.partition(".")[2]
            if part in repeated:
                beats += [replace(versions[i], name=f"{name}-{i + 1}") for i in repeated[part]]
            elif wanted.get(part, True):
                beats.append(versions[0])
        return [replace(beat, words=tuple(map(_restored, beat.words))) for beat in beats]


def _restored(word: Word) -> Word:
    return Word(word.shown.translate(_RESTORE), word.spoken.translate(_RESTORE))


def comparison_facts(comparison: Comparison, column: int = 0) -> Facts:
    """The film's facts about the run in this column, with those of the comparison."""
    run = comparison.runs[column]
    own = {
        "name": comparison.names[column].text.translate(_HIDE),
        "place": PLACES[len(comparison.runs)][column],
        "ends_early": run.steps[-1] < comparison.steps[-1],
    }
    facts = own | _of_the_recipes(comparison) | _of_the_results(comparison)
    return facts_of(run) | {k: v if isinstance(v, str) else bool(v) for k, v in facts.items()}


def _of_the_recipes(comparison: Comparison) -> dict[str, object]:
    runs, differences = comparison.runs, comparison.differences
    return {
        "count": num2words(len(runs)),
        "two": len(runs) == 2,
        "sum": comparison.noun,
        "sums": f"{comparison.noun}s",
        "same_task": len({run.arithmetic for run in runs}) == 1,
        "differences": labels.listed(SETTINGS[name].noun for name in differences),
        "one_differs": comparison.varied,
        "several_differ": len(differences) > 1,
        "none_differ": not differences,
        "seeds_only": comparison.varied == "seed",
        "decay_only": comparison.varied == "weight_decay",
        "any_imported": any(run.origin for run in runs),
    }


def _of_the_results(comparison: Comparison) -> dict[str, object]:
    runs = comparison.runs

    def those(test: Callable[[Analysis], object]) -> str:
        places = [place for place, run in zip(PLACES[len(runs)], runs, strict=True) if test(run)]
        if len(places) == len(runs):
            return "both runs" if len(runs) == 2 else "every run"
        return f"the {labels.listed(places)} run{'s' * (len(places) > 1)}" if places else ""

    leaps = [run.story.grokking_step for run in runs if run.story.grokking_step is not None]
    stuck = [run for run in runs if run.story.grokking_step is None]
    fits = [run.story.fitted_step for run in runs]
    return {
        "all_fitted": all(step is not None and step <= comparison.fitted for step in fits),
        "all_fitted_step": whole(comparison.fitted),
        "last_step": whole(comparison.steps[-1]),
        "all_generalised": not stuck,
        "none_generalised": not leaps,
        "generalising_runs": those(lambda run: run not in stuck),
        "cut_short": any(run.steps[-1] < max(leaps, default=0) for run in stuck if run.arithmetic.has_rule),
        "partly_learned": any(run.measures.unaided_accuracy[-1] >= MOSTLY for run in stuck),
        "needs_decay": all((run in stuck) == (run.stated("weight_decay") == 0) for run in runs),
        "clock_runs": those(CIRCUIT.met_by),
        "clockless_runs": those(lambda run: not run.key_frequencies),
        "decay_shrinks": _decay_shrinks(runs),
    }


def _decay_shrinks(runs: tuple[Analysis, ...]) -> bool:
    """Whether, of any two runs, the one with more weight decay ends with the smaller weights."""
    ends = [(run.stated("weight_decay"), run.measures.sum_squared_weights[-1]) for run in runs]
    if any(decay is None for decay, _ in ends):
        return False
    return all(size < other for decay, size in ends for less, other in ends if less < decay)
