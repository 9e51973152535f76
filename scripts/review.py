"""Draws moments of a scene side by side, and prints any faults of its layout.

python scripts/review.py RUN clocks                        two moments of each beat
python scripts/review.py RUN clocks --at star:0.5 12.3     halfway through a beat, and at 12.3 s
python scripts/review.py RUN clocks --strip curl           a fifth of a second apart, as a beat starts
"""

import argparse
import math
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from grokfilm import api
from grokfilm.render.video.frames import Painter

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from inspection import layout_faults, shot_of

SHEET_WIDTH = 1920


def time_of(moment: str, painter: Painter) -> float:
    beat, _, share = moment.partition(":")
    beats = painter.shot.cues.beats
    return beats[beat].part(float(share or 0)).start if beat in beats else float(moment)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run")
    parser.add_argument("scenes", nargs="+")
    parser.add_argument("--at", nargs="+", help="seconds, or beat:share")
    parser.add_argument("--strip", nargs="+", help="twelve frames around each of these moments")
    parser.add_argument("--theme", default="dark")
    parser.add_argument("--aspect", default="16:9")
    parser.add_argument("-o", "--out", default="review.png", type=Path)
    asked = parser.parse_args()

    run, frames = api.analyse(asked.run), []
    for scene in asked.scenes:
        shot = shot_of(run, scene, aspect=asked.aspect, theme=asked.theme)
        painter = Painter(shot)
        if asked.at:
            times = [time_of(moment, painter) for moment in asked.at]
        elif asked.strip:
            times = [time_of(moment, painter) + 0.2 * n for moment in asked.strip for n in range(-3, 9)]
        else:
            times = [span.part(share).start for span in shot.cues.beats.values() for share in (0.4, 0.95)]
            times = times or list(np.linspace(0, shot.cues.duration, 4))
        for fault, time in layout_faults(painter, times).items():
            print(f"{scene} at {time:.1f} s: {fault}")
        frames += [(painter, time) for time in times]

    frame = frames[0][0].board.frame
    columns = min(math.ceil(math.sqrt(len(frames) * 1.6 * frame.height / frame.width)), len(frames))
    width = 2 * int(min(SHEET_WIDTH / columns, frame.width) / 2)
    height = 2 * round(width * frame.height / frame.width / 2)
    sheet = Image.new("RGB", (columns * (width + 4), math.ceil(len(frames) / columns) * (height + 4)), "grey")
    for number, (painter, time) in enumerate(frames):
        if painter.camera.pixel_width != width:
            painter.shot = replace(painter.shot, width=width)
            painter.camera = painter.make_camera()
        picture = Image.fromarray(painter.frame(time)[..., :3].copy())
        beat = next((name for name, span in painter.shot.cues.beats.items() if time < span.end), "")
        ImageDraw.Draw(picture).text((4, 2), f"{beat} {time:.1f}", "grey")
        sheet.paste(picture, (number % columns * (width + 4), number // columns * (height + 4)))
    sheet.save(asked.out)


if __name__ == "__main__":
    main()
