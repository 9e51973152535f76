"""A film in another language. One file holds all that there is to translate: the beats, then the labels."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from string import Formatter

from ...core.errors import UserError, as_choice
from ...scenes.catalogue import SCENES
from ...story import measures, words
from ...story.language import Language, in_language
from . import script
from .script_file import LABELS, Section, read_script_file

PLURAL_FORMS = ("zero", "one", "two", "few", "many", "other")
NOT_IN_FILMS = ("page", "figure")
"""Topics of words whose names start so."""
_INTRODUCTION = """\
# The film in {language}. Translate it, then render with --language {code} --script and this file.
#
# In the beats, keep [names], {{{{ facts }}}} and {{% conditions %}} as they are.
# Under [labels], translate what follows each =, and keep the {{placeholders}}. \\n starts a new line.
# Whatever you delete, or leave as it is, stays in English, and `render` lists it.
"""


def english_labels() -> dict[str, str]:
    labels = {words.term_name(entry.title): entry.title for entry in SCENES.values()}
    for topic in words.topics():
        if not topic.startswith(NOT_IN_FILMS):
            labels |= words.english_words(topic)
    return labels | measures.film_words()


def load_language(code: str, own_script: Path | None) -> Language:
    """With the labels of the translation that grokfilm has, if any, and over them the user's."""
    shipped = read_script_file(script.shipped_translation(code)).labels
    labels = {name: label.text for name, label in shipped.items()}
    if own := read_script_file(own_script).labels:
        english = english_labels()
        for typed, label in own.items():
            name = _checked_label(typed, label, english)
            as_in_english = english.get(name) or english[f"{name.rpartition('.')[0]}.other"]
            if label.text and label.text.split() != as_in_english.split():
                labels[name] = label.text
    return Language(code, labels)


def _checked_label(typed: str, label: Section, english: Mapping[str, str]) -> str:
    """Returns its name. A language may have more plural forms than English has."""
    stem, _, form = typed.rpartition(".")
    if form in PLURAL_FORMS and f"{stem}.one" in english and f"{stem}.other" in english:
        name, allowed = typed, _placeholders(english[f"{stem}.other"]) | {("count", "")}
    else:
        try:
            name = typed if typed in english else as_choice("label", typed, english, label.where)
        except UserError as error:
            raise UserError(str(error).partition(" Choose from")[0]) from None
        allowed = _placeholders(english[name])
    try:
        is_sound = _placeholders(label.text) <= allowed
    except ValueError:
        is_sound = False
    if not is_sound:
        usable = ", ".join("{" + f"{field}:{form}".rstrip(":") + "}" for field, form in sorted(allowed))
        raise UserError(f"{label.where}: the placeholders that {name} may have are: {usable or 'none'}.")
    return name


def _placeholders(template: str) -> set[tuple[str, str]]:
    """Each with its format."""
    return {(field, form or "") for _, field, form, _ in Formatter().parse(template) if field is not None}


def beats_left_in_english(
    own_script: Path | None, default: Path, own_scenes: Collection[str] = ()
) -> list[str]:
    sections = script.sections_of(own_script, default, own_scenes)
    return [
        name
        for name, usual in script.english_beats(default).items()
        if usual.text.strip() and sections[name].text.split() == usual.text.split()
    ]


def labels_left_in_english(language: Language) -> list[str]:
    """A label that is only placeholders and symbols needs no translation."""

    def has_words(template: str) -> bool:
        return any(letter.isalpha() for text, *_ in Formatter().parse(template) for letter in text)

    forms = language.locale.plural_form.tags
    return [
        name
        for name, english in english_labels().items()
        if name not in language.labels and has_words(english) and ("one" in forms or name[-4:] != ".one")
    ]


def left_in_english(language: Language, beats: Sequence[str]) -> str | None:
    """A message that lists these beats, and every label without a translation."""
    labels = labels_left_in_english(language)
    if not beats and not labels:
        return None
    lines = [f"Left in English. `grokfilm script --language {language.code}` writes a file to translate."]
    for kind, names in (("Beats", beats), ("Labels", labels)):
        by_topic = defaultdict(list)
        for topic, _, name in (each.partition(".") for each in names):
            by_topic[topic].append(name)
        lines += [f"  {kind} of {topic}: {', '.join(within)}" for topic, within in by_topic.items()]
    return "\n".join(lines)


def write_for_translation(path: Path, code: str) -> Path:
    """Everything that there is to translate, already in the language wherever grokfilm has it."""
    language = load_language(code, None)
    lines = [_INTRODUCTION.format(language=language.locale.english_name, code=code)]
    with in_language(language):
        for default in (script.DEFAULT, script.COMPARISON):
            sections = script.sections_of(None, default)
            lines += [f"[{name}]\n{section.text.strip()}\n" for name, section in sections.items()]
    lines.append(LABELS)
    labels = english_labels()
    for name, english in labels.items():
        names = [name]
        if name.endswith(".other") and (stem := name.removesuffix("other")) + "one" in labels:
            names += [stem + form for form in sorted(language.locale.plural_form.tags - {"one"})]
        lines += [f"{each} = {language.labels.get(each, english)}".replace("\n", "\\n") for each in names]
    return script.write_new(path, "\n".join(lines) + "\n")
