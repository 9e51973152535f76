"""Tells the user where a film is not all that they may expect."""

from collections import defaultdict

from ...analysis.results import Analysis
from ...core.progress import Reporter
from ...scenes.catalogue import CHAPTERS
from .options import VideoOptions
from .selection import SHORT
from .timeline import Timeline

ONLY_FOR_SOME_RUNS = ("log", "logarithm")
"""Chapters that the usual film does not have either."""


def about_missing_chapters(analysis: Analysis, reporter: Reporter) -> None:
    left_out = defaultdict(list)
    for name, entry in CHAPTERS.items():
        if name not in ONLY_FOR_SOME_RUNS and (reason := entry.obstacle(analysis)):
            left_out[reason].append(name)
    for reason, names in left_out.items():
        reporter.note(f"The film leaves out {', '.join(names)}: {reason}.")


def about_the_cut(timeline: Timeline, options: VideoOptions, reporter: Reporter) -> None:
    seconds = timeline.seconds
    if options.length is None:
        reporter.note(f"In {options.aspect} the film is its longest short cut, of {seconds:.0f} s.")
    elif seconds < options.length - 1:
        reporter.warn(f"This film has only enough to show for {seconds:.0f} s, so it ends there.")
    if options.chapter and timeline.chapters[0].scene == SHORT:
        reporter.warn(
            "A short cut has no chapters, so yours are left out. Name them after film, with --join."
        )
