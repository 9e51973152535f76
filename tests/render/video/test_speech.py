"""What the voice is handed."""

import os
import subprocess
import sys

import pytest

from grokfilm.render.video import captions
from grokfilm.render.video.script import read_script
from grokfilm.story.facts import NO_RUN_YET
from grokfilm.story.speech import aloud

READINGS = {
    "1e-7": "10 to the minus 7",
    "2.5E+04": "2.5 times 10 to the 4",
    "10⁻⁷": "10 to the minus 7",
    "3×10⁻⁴": "3 times 10 to the minus 4",
    "3 x 10^-4": "3 times 10 to the minus 4",
    "2**8": "2 to the 8",
    "x² + y³": "x squared plus y cubed",
    "5 < 7": "5 is less than 7",
    "7>=5": "7 is at least 5",
    "It takes <5 steps, or ~3.": "It takes less than 5 steps, or about 3.",
    "(a - b)/2 ≠ c": "(A- minus b) over 2 is not equal to c",
    "-3 ± 0.5": "minus 3 plus or minus 0.5",
    "Steps 1,000–2,000, 3-5 times": "Steps 1,000 to 2,000, 3 to 5 times",
    "4% → 45%": "4% to 45%",
    "3x faster, in 10k steps": "3 times faster, in 10000 steps",
    "Phase II, then phase I.": "Phase 2, then phase 1.",
    "[[ x ]]": "x",
    "W_E and x₁": "W E and x 1",
    "Σθ² and 2π/p": "the sum of θ squared and 2π over p",
    "*really* **very** √2": "really very the square root of 2",
}
PLAIN = [
    "I think a well-known clock - a big one - is here.",
    "On 2024-05-06, twenty-one and/or X-ray.",
    "Room 2e, MIX and 3.5 of it.",
]


@pytest.mark.parametrize(("written", "said"), [*READINGS.items(), *zip(PLAIN, PLAIN, strict=True)])
def test_text_is_spoken_as_a_person_reads_it(written, said):
    assert aloud(written) == said


def test_captions_keep_what_was_written(tmp_path):
    text = "[[ x ]] in Phase II is < 1e-7."
    (tmp_path / "mine.txt").write_text(f"[summary.credit]\n{text}")
    (beat,) = (b for b in read_script(tmp_path / "mine.txt", NO_RUN_YET) if b.name == "summary.credit")
    assert captions.shown(beat.words) == text
    assert captions.spoken(beat.words) == "x in Phase 2 is less than 10 to the minus 7."


def test_espeak_works_from_an_installation_with_a_long_path(tmp_path):
    """In a process of its own, since espeak would end it."""
    program = """if True:
        import pathlib, sys
        from piper import phonemize_espeak as espeak
        from grokfilm.render.video.voices import _espeak_data
        deep = pathlib.Path(sys.argv[1], "é" * 90)
        deep.symlink_to(espeak.ESPEAK_DATA_DIR.parent)
        espeak.ESPEAK_DATA_DIR = deep / espeak.ESPEAK_DATA_DIR.name
        print(len(espeak.EspeakPhonemizer(_espeak_data()).phonemize("en-us", "One. Two.")))
    """
    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "2\n")


def test_facts_are_printed_whatever_the_consoles_encoding(grokked):
    program = "import sys; from grokfilm.cli.app import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "script", grokked.folder, "--facts"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0
    assert "×10⁻" in done.stdout.decode()
