"""Remakes docs/gallery.md, its pictures and the README's GIF from the default run: make gallery."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from grokfilm import api
from grokfilm.core.progress import SILENT
from grokfilm.render.figures.catalogue import FIGURES
from grokfilm.render.video import segments
from grokfilm.render.video.renderer import VideoRenderer
from grokfilm.scenes.catalogue import CHAPTERS, SCENES

RUN, MULTIPLYING, DOCS = "output/run", "output/multiply", Path("docs")
OTHER_SCENES = ("surface-loop", "wall-loop", "maths", "spectrum", "progress")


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


def still(run: str, scene: str, scratch: Path) -> str:
    renderer = VideoRenderer(api.analyse(run), api.VideoOptions(voice="none"), names=[scene])
    shot = renderer.shots(renderer.timeline([scene]))[0]
    (poster,) = segments.draw([segments.poster_of(shot)], "", SILENT)
    return keep(
        Path(shutil.copy(poster, scratch / f"{scene}.png")), f"scene-{scene}", SCENES[scene].title, 800
    )


def main(scratch: Path) -> None:
    api.train(MULTIPLYING, operation="multiply", steps=8000)
    for old in (DOCS / "gallery").glob("*.png"):
        old.unlink()
    chapters = [
        still(MULTIPLYING if name == "logarithm" else RUN, name, scratch)
        for name in CHAPTERS
        if name != "log"
    ]
    others = [still(RUN, name, scratch) for name in OTHER_SCENES]

    # Some figures have the name of a scene.
    figures = scratch / "figures"
    api.figure(RUN, format="png", out=figures)
    wide, narrow = [], []
    for name, entry in FIGURES.items():
        if not (figures / f"{name}.png").exists():
            continue
        cell = keep(figures / f"{name}.png", f"figure-{name}", entry.summary, 900 if entry.wide else 520)
        (wide if entry.wide else narrow).append(cell)

    (gif,) = api.render(RUN, "overview", format="gif", out=scratch)
    shutil.copy(gif.path, DOCS)
    sections = (
        "# Gallery",
        "From the default run, except `logarithm`, which is of multiplication. Pictures are reduced in size. "
        "`make gallery` remakes this page.",
        "## The film's chapters",
        "[The film](film.md) says what each shows.",
        in_pairs(chapters),
        "## Other scenes",
        "[Videos](videos.md) gives the options.",
        in_pairs(others),
        "## Figures",
        "[Figures](figures.md) gives the options.",
        in_pairs(narrow),
        *wide,
    )
    (DOCS / "gallery.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
