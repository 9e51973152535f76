"""Times the drawing of frames: the landscape beside Manim's own Surface, the wall, and the whole film.

python benchmarks/drawing.py RUN [LARGE_RUN]

RUN is a default run. LARGE_RUN, such as one at p = 251, adds its landscape and wall.
"""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import manim
import numpy as np
from timing import table

from grokfilm import api
from grokfilm.analysis.results import Analysis
from grokfilm.render.video.frames import Painter
from grokfilm.render.video.renderer import VideoRenderer
from grokfilm.render.video.shot import Segment, Shot
from grokfilm.render.video.worker import write_segment
from grokfilm.scenes.catalogue import scenes_in
from grokfilm.scenes.engine.camera import BatchCamera
from grokfilm.scenes.panels import Landscape

FPS = 30


def milliseconds(work: Callable[[int], object], repeats: int) -> float:
    """Of processor time, for each repeat after a first that is not counted."""
    work(0)
    start = time.process_time()
    for repeat in range(1, repeats + 1):
        work(repeat)
    return 1000 * (time.process_time() - start) / repeats


def shot_of(run: Analysis, scene: str, quality: str = "1080p") -> Shot:
    renderer = VideoRenderer(run, api.VideoOptions(voice="none", quality=quality))
    return renderer.shots(renderer.timeline([scene]))[0]


def surfaces(run: Analysis) -> list[tuple[str, float]]:
    """The same neuron at the same size, with a face for each pair, as the camera turns."""
    land, camera = Landscape(run, width=1728, height=972), BatchCamera(pixel_width=1920, pixel_height=1080)
    values, last = land.heights(run.steps[run.reference]), len(land.order) - 1

    def ours(frame: int) -> None:
        camera.reset().capture_mobjects([land.put(values).view(turn=30 + frame)])

    surface = manim.Surface(
        lambda a, b: np.array([7 * (a / last - 0.5), 7 * (0.5 - b / last), 0.7 * values[round(a), round(b)]]),
        u_range=(0, last),
        v_range=(0, last),
        resolution=last,
        stroke_width=0,
    )
    stock = manim.ThreeDCamera(pixel_width=1920, pixel_height=1080, phi=54 * manim.DEGREES)

    def theirs(frame: int) -> None:
        stock.set_theta((frame - 120) * manim.DEGREES)
        stock.reset().capture_mobjects([surface])

    return [("Landscape", milliseconds(ours, 30)), ("Manim's Surface", milliseconds(theirs, 1))]


def drawing(shot: Shot, frames: int = 30) -> float:
    painter = Painter(shot)
    return milliseconds(lambda frame: painter.paint(0.6 * shot.cues.duration + frame / FPS), frames)


def drawing_and_encoding(shot: Shot, every: int = 1) -> float:
    """Milliseconds a frame, over every so many two-second segments of the scene."""
    times = np.arange(0, shot.cues.duration, 1 / FPS).tolist()
    segments = [Segment(shot, tuple(times[i : i + 2 * FPS])) for i in range(0, len(times), 2 * FPS * every)]
    segments[0].path.parent.mkdir(exist_ok=True)
    start = time.process_time()
    for segment in segments:
        write_segment(segment)
        segment.path.unlink()
    return 1000 * (time.process_time() - start) / sum(len(segment.times) for segment in segments)


def film_rows(run: Analysis) -> Iterator[tuple[str, str, str, str]]:
    seconds = cost = 0.0
    for scene in scenes_in("film", run):
        shot = shot_of(run, scene)
        each, length = drawing_and_encoding(shot), shot.cues.duration
        seconds, cost = seconds + length, cost + each * length
        yield scene, f"{length:.0f} s", f"{each:.1f} ms", f"{2000 / FPS / each:.1f}×"
    yield "film", f"{seconds:.0f} s", f"{cost / seconds:.1f} ms", f"{2000 / FPS * seconds / cost:.1f}×"


def loop_rows(runs: list[Analysis]) -> Iterator[tuple[object, ...]]:
    for run in runs:
        for scene in ("surface-loop", "wall-loop"):
            shot = shot_of(run, scene)
            yield scene, run.modulus, *(f"{drawing(replace(shot, width=w)):.1f} ms" for w in (1920, 3840))


def main() -> None:
    runs = [api.analyse(folder) for folder in sys.argv[1:]]
    (_, ours), (_, stock) = rows = surfaces(runs[0])
    table(["A 1080p frame", "Processor time"], ((name, f"{each:,.1f} ms") for name, each in rows))
    print(f"\nThe landscape is {stock / ours:.0f} times as fast.")
    table(["Scene, drawn only", "Modulus", "1080p", "4K"], loop_rows(runs))
    table(["Drawn and encoded", "Length", "A frame", "Real time, on two cores"], film_rows(runs[0]))


if __name__ == "__main__":
    main()
