"""Remakes docs/gallery.md, its pictures and the README's GIF from the default run: make gallery."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from grokfilm import api
from grokfilm.render import stretches
from grokfilm.render.figures.catalogue import FIGURES
from grokfilm.render.video import Studio
from grokfilm.scenes.catalogue import CHAPTERS, SCENES

RUN, DOCS = "output/run", Path("docs")


def keep(picture: Path, name: str, caption: str, width: int) -> str:
    """Store a small copy, and return the Markdown that shows it."""
    with Image.open(picture) as image:
        small = image.convert("RGB")
    small.thumbnail((width, 2 * width), Image.Resampling.LANCZOS)
    small = small.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    small.save(DOCS / "gallery" / f"{name}.png", optimize=True)
    return f"![{caption}](gallery/{name}.png)<br>`{picture.stem}`: {caption}"


def in_pairs(cells: list[str]) -> str:
    rows = [f"| {' | '.join(cells[i : i + 2])} |" for i in range(0, len(cells), 2)]
    return "\n".join(["| | |", "|---|---|", *rows])


def main(scratch: Path) -> None:
    studio, stills = Studio(api.analyse(RUN), api.VideoOptions(voice="none")), []
    for scene in (*CHAPTERS, "spectrum", "progress"):
        poster = scratch / f"{scene}.png"
        stretches.draw_poster(studio.shots(studio.timeline([scene]))[0], poster)
        stills.append(keep(poster, f"scene-{scene}", SCENES[scene].title, 800))

    api.figure(RUN, options=api.FigureOptions(format="png"), out=scratch)
    wide, narrow = [], []
    for name, entry in FIGURES.items():
        cell = keep(scratch / f"{name}.png", f"figure-{name}", entry.summary, 900 if entry.wide else 520)
        (wide if entry.wide else narrow).append(cell)

    (gif,) = api.render(
        RUN, "overview", options=api.VideoOptions(format="gif", max_size="2.95MB"), out=scratch
    )
    shutil.copy(gif.path, DOCS)
    sections = (
        "# Gallery",
        "All from the default run, reduced in size. `make gallery` remakes this page.",
        "## Scenes",
        "[Videos](videos.md) gives the options.",
        in_pairs(stills),
        "## Figures",
        "[Figures](figures.md) gives the options.",
        in_pairs(narrow),
        *wide,
    )
    (DOCS / "gallery.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
