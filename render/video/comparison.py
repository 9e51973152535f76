"""The narration and the rendering of a comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from ...core.progress import SILENT, Reporter
from ...scenes.catalogue import Entry, Staging
from ...scenes.comparing.comparison import Comparison
from ...scenes.comparing.groups import Groups
from ...scenes.comparing.side_by_side import SideBySide
from ...story.notes import notes_of
from .captions import Word
from .comparison_facts import RESTORE, comparison_facts
from .options import VideoOptions
from .renderer import VideoRenderer
from .script import COMPARISON, Beat, read_script

SCENE = "compare"
LONGEST_TITLE = 255
"""PowerPoint's limit."""


class ComparisonRenderer(VideoRenderer):
    """Speech, frames and receipts are cached in the first run's folder."""

    default_script = COMPARISON

    def __init__(self, comparison: Comparison, options: VideoOptions, reporter: Reporter = SILENT) -> None:
        storyboard = "seeds.Seeds" if isinstance(comparison, Groups) else "compare.Compare"
        self.comparison, self.catalogue = comparison, {SCENE: Entry("Side by side", storyboard)}
        super().__init__(comparison.runs[0], options, reporter)

    @property
    def subject(self) -> Comparison:
        return self.comparison

    @cached_property
    def title(self) -> str:
        return " · ".join(self.comparison.titles)[:LONGEST_TITLE]

    def scenes(self, name: str) -> list[str]:
        return [SCENE]

    def narration(self) -> list[Beat]:
        """Some beats are spoken once for each run or group, with its own facts."""
        places = range(len(self.comparison.titles))
        filled = [
            read_script(self.options.script, comparison_facts(self.comparison, i), COMPARISON) for i in places
        ]
        repeated: Mapping[str, Sequence[int]] = {"name": places, "result": places}
        if isinstance(self.comparison, SideBySide):
            repeated = {**repeated, "verdict": [column for _, column in self.comparison.verdicts]}
        beats = []
        for beat in filled[0]:
            part = beat.name.partition(".")[2]
            if part not in repeated:
                beats.append(beat)
            for place in repeated.get(part, ()):
                own = next(
                    (each for each in filled[place] if each.name == beat.name), replace(beat, words=())
                )
                beats.append(replace(own, name=f"{beat.name}-{place + 1}"))
        return [replace(beat, words=tuple(map(_restored, beat.words))) for beat in beats]

    def _staging(self) -> Staging:
        """Only the user's notes are for every chart. A mark belongs to the run that has it."""
        longest = max(self.comparison.runs, key=lambda run: run.steps[-1])
        marks = notes_of(longest)
        return Staging(
            notes=tuple(note for note in notes_of(longest, self.options.note) if note not in marks)
        )


def _restored(word: Word) -> Word:
    return Word(word.shown.translate(RESTORE), word.spoken.translate(RESTORE))
