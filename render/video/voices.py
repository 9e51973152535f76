"""Who speaks the script: a Piper voice, the user's recordings, or nobody."""

import atexit
import io
import json
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np

from ...core.errors import UserError, nearest, unknown
from ...core.files import user_path, write_bytes
from ...core.freshness import file_digest, key_of
from ...core.onnx_runtime import load_onnxruntime
from ...core.products import Product
from ...core.receipts import CACHE
from ...story.language import current
from . import captions
from .captions import Words
from .encoder import SAMPLE_RATE, decode_audio
from .options import DEFAULT_VOICE
from .script import MAX_MINUTES, Beat, spoken_beats
from .script_file import LONGEST_BEAT

REPOSITORY = "rhasspy/piper-voices"
USUAL_VOICES = {
    "en": DEFAULT_VOICE,
    "de": "de_DE-thorsten-medium",
    "es": "es_ES-davefx-medium",
    "fr": "fr_FR-siwis-medium",
    "it": "it_IT-paola-medium",
    "pt": "pt_BR-faber-medium",
}
# espeak, which turns words into sounds for Piper, keeps paths in 160 bytes, and adds its files' names.
LONGEST_ESPEAK_PATH = 120
# Piper's voices were recorded reading books, a little slower than suits a film.
PACE = 0.96
SENTENCE_PAUSE, CLAUSE_PAUSE = 0.3, 0.12
AUDIO_SUFFIXES = (
    *(".wav", ".mp3", ".m4a", ".aac", ".flac", ".ogg", ".oga", ".opus", ".aif", ".aiff"),
    *(".caf", ".wma", ".amr", ".3gp", ".webm", ".mov", ".mp4"),
)
_PIPER_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-([\w-]+)-(x_low|low|medium|high)")


@dataclass(frozen=True)
class Line:
    """The words of one caption, as they are said."""

    words: Words
    seconds: float
    pause: float
    samples: np.ndarray | None = None


def _pause_after(words: Words) -> float:
    return SENTENCE_PAUSE if captions.ends_sentence(words) else CLAUSE_PAUSE


class Voice:
    """Says nothing, and leaves the time that saying it would take."""

    def __init__(self, rate: float = 1.0) -> None:
        self.rate = rate

    @cached_property
    def key(self) -> object:
        return self.rate

    def load(self) -> None:
        """Fail now, rather than after training, if the voice cannot be had."""

    def missing(self, beats: Iterable[str]) -> list[str]:
        """Those of these beats that the voice cannot speak."""
        return []

    def check(self, beats: Sequence[str]) -> None:
        """Fail if any of these beats cannot be spoken."""

    def say(self, beat: Beat) -> list[Line]:
        def seconds(words: Words) -> float:
            return captions.reading_time(words) / self.rate

        return [Line(w, seconds(w), _pause_after(w)) for w in captions.split(beat.words, seconds)]


class Piper(Voice):
    """Each caption is spoken on its own, so its start and end are known exactly."""

    def __init__(self, name: str, rate: float, run: Path) -> None:
        super().__init__(rate)
        self.name, self.run = name, run

    @cached_property
    def key(self) -> object:
        files = [Path(self.name), Path(f"{self.name}.json")] if self.name.endswith(".onnx") else []
        return self.rate, [file_digest(file) for file in files] or self.name

    def load(self) -> None:
        _ = self._model

    def say(self, beat: Beat) -> list[Line]:
        lines = []
        for words in captions.split(beat.words, lambda words: len(self._speak(words)) / SAMPLE_RATE):
            samples = self._speak(words)
            lines.append(Line(words, len(samples) / SAMPLE_RATE, _pause_after(words), samples))
        return lines

    def _speak(self, words: Words) -> np.ndarray:
        # Piper never says a thing quite the same way twice, so the cache also keeps timings steady.
        text = captions.spoken(words)
        key = key_of(text, self.key, file_digest(Path(__file__)))
        path = self.run / CACHE / "speech" / f"{key}.npy"

        def make() -> None:
            content = io.BytesIO()
            np.save(content, self._synthesise(text).astype(np.float16))
            write_bytes(path, content.getvalue())

        Product(self.run, [path]).ensure(make)
        return np.load(path).astype(np.float32)

    def _synthesise(self, text: str) -> np.ndarray:
        from piper import SynthesisConfig
        from scipy.signal import resample_poly

        config = SynthesisConfig(
            length_scale=self._model.config.length_scale * PACE / self.rate, normalize_audio=False
        )
        rate = self._model.config.sample_rate
        sentences = [
            _trimmed(chunk.audio_float_array, rate) for chunk in self._model.synthesize(text, config)
        ]
        gap = np.zeros(int(rate * SENTENCE_PAUSE))
        samples = np.concatenate([part for sentence in sentences for part in (gap, sentence)][1:] or [gap])
        return resample_poly(samples, SAMPLE_RATE, rate)

    @cached_property
    def _model(self) -> Any:
        onnxruntime = load_onnxruntime()
        from joblib import cpu_count
        from piper import PiperConfig, PiperVoice

        (model, config), espeak_data = voice_files(self.name), _espeak_data()
        options = onnxruntime.SessionOptions()
        # Left to itself it takes every core of the machine, whatever this process is allowed.
        options.intra_op_num_threads = cpu_count(only_physical_cores=True)
        try:
            session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            settings = PiperConfig.from_dict(json.loads(config.read_bytes()))
            return PiperVoice(session, settings, espeak_data_dir=espeak_data)
        except Exception as error:  # onnxruntime's errors have no common base.
            raise UserError(f"Piper cannot load the voice {self.name}: {error}") from None


@cache
def _espeak_data() -> Path:
    """espeak ends the whole process if the path of its data is long, so that data gets a shorter path."""
    from piper.phonemize_espeak import ESPEAK_DATA_DIR

    if len(os.fsencode(ESPEAK_DATA_DIR)) <= LONGEST_ESPEAK_PATH:
        return ESPEAK_DATA_DIR
    folder = Path(mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    data = folder / ESPEAK_DATA_DIR.name
    if len(os.fsencode(data)) > LONGEST_ESPEAK_PATH:
        raise UserError(
            f"The voice needs a folder with a path of at most {LONGEST_ESPEAK_PATH} bytes, and both Piper's "
            f"and {folder.parent} are longer. Set TMPDIR to a shorter one, or use --voice none."
        )
    # A copy, since Windows allows links only to administrators.
    shutil.copytree(ESPEAK_DATA_DIR, data)
    return data


class Recordings(Voice):
    """A folder with one audio file per beat, named for it. Captions are spread over it by their length."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.files: dict[str, list[Path]] = {}
        for file in sorted(folder.iterdir()):
            if file.suffix.lower() in AUDIO_SUFFIXES and not file.name.startswith("."):
                # Where Windows hides endings, a file renamed to task.clock.wav gets two.
                self.files.setdefault(_slot(file.stem.lower().removesuffix(file.suffix.lower())), []).append(
                    file
                )
        self._lengths: dict[str, int] = {}

    @cached_property
    def key(self) -> object:
        return {beat: [file_digest(file) for file in files] for beat, files in self.files.items()}

    def missing(self, beats: Iterable[str]) -> list[str]:
        return [beat for beat in beats if _slot(beat) not in self.files]

    def check(self, beats: Sequence[str]) -> None:
        if missing := self.missing(beats):
            known = {_slot(beat) for beat in (*beats, *spoken_beats(None))}
            strays = (files[0] for slot, files in self.files.items() if slot not in known)
            guesses = (f"Is {f.name} meant for {beat}?" for f in strays if (beat := nearest(f.stem, missing)))
            raise UserError(
                f"{self.folder} has no recording for {', '.join(missing)}. "
                + next(guesses, f"Name each like {missing[0]}.wav.")
            )
        for beat in beats:
            if len(files := self.files[_slot(beat)]) > 1:
                raise UserError(f"{self.folder} has both {' and '.join(f.name for f in files)}. Keep one.")

    def listen(self, beat: str) -> np.ndarray:
        """The beat's recording, without the silence at either end."""
        (file,) = self.files[_slot(beat)]
        try:
            samples = decode_audio(file, LONGEST_BEAT + 1)
        except UserError:
            raise UserError(f"{file} has no sound that ffmpeg can read. Save it again as WAV.") from None
        if len(samples) > LONGEST_BEAT * SAMPLE_RATE:
            raise UserError(f"{file} is over the limit of {LONGEST_BEAT:g} seconds for one beat.")
        if not samples.any() or not np.isfinite(samples).all():
            raise UserError(f"{file} is silent or damaged. Record it again.")
        samples = _trimmed(samples, SAMPLE_RATE)
        self._lengths[beat] = len(samples)
        if sum(self._lengths.values()) > MAX_MINUTES * 60 * SAMPLE_RATE:
            raise UserError(f"The recordings in {self.folder} are over the limit of {MAX_MINUTES} minutes.")
        return samples

    def say(self, beat: Beat) -> list[Line]:
        if not beat.words:
            return []
        samples = self.listen(beat.name)
        per_letter = len(samples) / SAMPLE_RATE / (len(captions.spoken(beat.words)) + 1)
        pieces = captions.split(beat.words, lambda words: (len(captions.spoken(words)) + 1) * per_letter)
        # The first line carries the whole recording, so that rounding to frames cannot chop it.
        return [
            Line(words, (len(captions.spoken(words)) + 1) * per_letter, 0, None if i else samples)
            for i, words in enumerate(pieces)
        ]


def _slot(name: str) -> str:
    """A phone's recorder may allow no dots in a name, so `task clock` and `task_clock` are task.clock too."""
    return ".".join(re.findall(r"[^\W_]+", name))


def choose_voice(name: str, rate: float, run: Path) -> Voice:
    if name.lower() == "auto":
        name = _usual_voice()
    path = user_path(name)
    if name.lower() == "none":
        return Voice(rate)
    if path.is_dir():
        return Recordings(path)
    if path.suffix.lower() in AUDIO_SUFFIXES:
        raise UserError(f"{path} is one recording. Name a folder that holds a recording for each beat.")
    if path.suffix == ".onnx":
        name = str(path)
        for file in (path, Path(f"{name}.json")):
            if not file.is_file():
                raise UserError(f"There is no file {file}. A Piper voice is NAME.onnx with NAME.onnx.json.")
    elif not _PIPER_NAME.fullmatch(name):
        hint = unknown("voice", name, ["none", "auto", DEFAULT_VOICE])
        raise UserError(f"{hint} Any Piper voice's name or .onnx file, or a folder of recordings, works too.")
    return Piper(name, rate, run)


def _usual_voice() -> str:
    locale = current().locale
    if locale.language not in USUAL_VOICES:
        raise UserError(
            f"There is no usual voice for {locale.english_name}. With --voice, name one of {REPOSITORY} on "
            "Hugging Face, a folder of recordings, or none."
        )
    return USUAL_VOICES[locale.language]


def voice_files(name: str, download: bool = True) -> tuple[Path, Path]:
    """A Piper voice's model and its settings. The network is used only if they are not yet on disk."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    parts = _PIPER_NAME.fullmatch(name)
    if not parts:
        return Path(name), Path(f"{name}.json")

    def fetch(suffix: str) -> Path:
        file = f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{name}{suffix}"
        cached = try_to_load_from_cache(REPOSITORY, file)
        if isinstance(cached, str):
            return Path(cached)
        try:
            return Path(hf_hub_download(REPOSITORY, file, local_files_only=not download))
        except Exception as error:  # The hub passes on its HTTP library's errors as well as its own.
            raise UserError(
                f"Cannot fetch the voice {name} from {REPOSITORY} on Hugging Face ({type(error).__name__}). "
                "Check its name and the connection, or use --voice none."
            ) from None

    return fetch(".onnx"), fetch(".onnx.json")


def _trimmed(samples: np.ndarray, rate: int) -> np.ndarray:
    """Without the silence at either end, bar a moment for soft consonants."""
    loud = np.flatnonzero(np.abs(samples) >= 0.02 * np.abs(samples).max())
    margin = int(0.025 * rate)
    return samples[max(loud[0] - margin, 0) : loud[-1] + margin]
