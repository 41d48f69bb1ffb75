"""Lessons: TOML files of steps, each a few sentences and the state of the app to show."""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import regex

from nplm_tui.core.predict.sampling import DEFAULT, SETTINGS, Sampling, sampling_from
from nplm_tui.errors import FileError, NplmError, note
from nplm_tui.files.decoding import open_text
from nplm_tui.files.lesson_migration import migrated
from nplm_tui.files.safe_write import replacing, reporting

FORMAT_VERSION = 2
BUNDLED = ("tour", "softmax", "nplm")
MAX_BYTES = 1_000_000
MAX_LENGTHS = {"title": 80, "say": 500, "task": 100, "then": 500}  # so that a view still fits
MAX_KEY_PARTS = 32  # in `a.b.c`; tomllib's time and memory grow with their square
MAX_DIGITS = 100

_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = regex.compile(rf"(?m)(?:^|[\[{{,])(?:{_KEY_PART}\.){{{MAX_KEY_PARTS}}}")

LESSON_KEYS = {"format_version": int, "title": str, "about": str, "model": str, "steps": list}
STEP_KEYS: dict[str, type] = {
    **dict.fromkeys(("title", "say", "task", "until", "then", "view", "focus"), str),
    **{"text": str, "fields": dict, "choices": dict, "pins": list, "settings": dict},
    **{"seed": int, "model": str, "format_version": int},
}
KINDS = {
    str: "text in quotes",
    int: "a whole number",
    list: "a list in square brackets",
    dict: "a table, such as { name = value }",
}


@dataclass(frozen=True)
class Step:
    title: str
    say: str = ""
    task: str = ""  # something for the student to do
    until: str = ""  # the change that ticks the task off
    then: str = ""  # said in place of `say` once it is ticked
    view: str = ""
    focus: str = ""
    text: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    choices: Mapping[str, Any] = field(default_factory=dict)  # made in the view, as by the cursor
    pins: tuple[str, ...] = ()
    sampling: Sampling = DEFAULT
    seed: int = 1
    model: str = ""  # a bundled one; with none, the model that the user had open


@dataclass(frozen=True)
class Lesson:
    title: str
    about: str
    steps: tuple[Step, ...]


StepCheck = Callable[[Step], None]  # refuses a name that the app does not have


def bundled_lesson(name: str, check: StepCheck) -> Lesson:
    path = Path(__file__).resolve().parents[1] / "lessons" / f"{name}.toml"
    return _parse(path.read_text("utf-8"), path, check)


def read_lesson(path: Path, check: StepCheck) -> Lesson:
    return _parse(_read(path), path, check)


def append_step(path: Path, step: Step, check: StepCheck, title: str = "") -> Lesson:
    """The file is started if there is none. What it holds is kept as written, comments and all.

    Only a `title` replaces the lesson's own.
    """
    import tomlkit  # slow to import, and only needed for writing

    def inline(table: Mapping[str, object]) -> object:
        one_line = tomlkit.inline_table()
        one_line.update(table)
        return one_line

    is_new = not os.path.lexists(path)
    before = "" if is_new else _read(path).rstrip()
    if before:
        _parse(before, path, check, may_be_empty=True)  # or it may be any other file
    document = tomlkit.parse(f"{before or f'format_version = {FORMAT_VERSION}'}\n")
    if title or not before:
        document["title"] = title or path.stem[: MAX_LENGTHS["title"]]

    tables = {"fields": step.fields, "choices": step.choices, "settings": asdict(step.sampling)}
    values = vars(step) | {key: inline(table) for key, table in tables.items()}
    written = {key: values[key] for key in STEP_KEYS if values.get(key) or key in ("say", "seed")}
    if document["format_version"] != FORMAT_VERSION:  # the steps before stay in their old format
        written["format_version"] = FORMAT_VERSION
    text = f"{tomlkit.dumps(document).rstrip()}\n\n[[steps]]\n{tomlkit.dumps(written)}"
    lesson, data = _parse(text, path, check), text.encode(errors="replace")
    _check_size(len(data), path)
    with replacing(path, private=is_new) as file:
        file.write(data)
    return lesson


def check_name(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        from difflib import get_close_matches

        close = get_close_matches(name.lower(), known, 1)
        hint = f'Did you mean "{close[0]}"?' if close else f"Use one of: {', '.join(known)}."
        raise FileError(f'There is no {kind} called "{name[:40]}". {hint}')


def _read(path: Path) -> str:
    with reporting("read", path):
        if path.exists() and not path.is_file():
            raise FileError(f"{path} is a folder or a device; give the name of a lesson file.")
        _check_size(path.stat().st_size, path)
    try:
        with open_text(path, None, lambda decision, _=None: note(f"{path}: {decision}.")) as file:
            _check_size(file.size, path)
            return "".join(file.blocks())
    except FileError as error:
        raise FileError(error.spell()) from error  # a lesson has no options to offer


def _check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise FileError(f"{path} goes over {MAX_BYTES / 1e6:g} MB, the limit for a lesson.")


def _parse(text: str, path: Path, check: StepCheck, *, may_be_empty: bool = False) -> Lesson:
    table, where, steps = _toml(text, path), str(path), []
    try:
        _check_version(table)
        _check_keys(table, LESSON_KEYS)
        if not table.get("steps") and not may_be_empty:
            raise FileError("It has no steps. Start each with a line that says [[steps]].")
        inherited = {key: table[key] for key in ("format_version", "model") if key in table}
        for number, step in enumerate(table.get("steps", ()), 1):
            where = f"{path}, step {number}"
            if not isinstance(step, dict):
                raise FileError("Start each step with a line that says [[steps]].")
            if title := step.get("title"):
                where += f' ("{_one_line(str(title))[:40]}")'
            steps.append(_step(inherited | step))
            check(steps[-1])
    except NplmError as error:
        raise FileError(f"{where}: {error.spell()}") from error
    return Lesson(_one_line(table.get("title", path.stem)), table.get("about", ""), tuple(steps))


def _toml(text: str, path: Path) -> dict[str, Any]:
    import tomllib  # here, so that the app starts without it

    if key := _LONG_KEY.search(text):
        line = text.count("\n", 0, key.start()) + 1
        raise FileError(f"{path} has a key of over {MAX_KEY_PARTS} parts in line {line:,}.")
    try:
        return _cleaned(tomllib.loads(text), path)
    except (ValueError, RecursionError) as error:
        found = regex.search(r"at line (\d+)", str(error))  # an error at the very end names none
        lines = text.split("\n")[: int(found[1]) if found else None]
        number = sum(bool(regex.match(r"\s*\[\[\s*steps", each)) for each in lines)
        is_unquoted = regex.search(r"=\s*[\p{L}\p{Pi}„]", lines[-1])
        hint = ' Put text in straight quotes, "like this".' if is_unquoted else ""
        where = f"{path}, step {number}" if number else path
        raise FileError(f"{where}: This is not valid TOML. {error}.{hint}") from error


def _cleaned(value: Any, path: Path) -> Any:
    """A TOML value without Unicode's noncharacters, which no screen or SVG can hold."""
    if isinstance(value, dict):
        return {_cleaned(key, path): _cleaned(each, path) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleaned(each, path) for each in value]
    if isinstance(value, int) and abs(value) >= 10**MAX_DIGITS:
        raise FileError(f"{path} has a number of over {MAX_DIGITS} digits, which is the limit.")
    return regex.sub(r"\p{Noncharacter_Code_Point}", "", value) if isinstance(value, str) else value


def _check_version(table: Mapping[str, Any]) -> None:
    version = table.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise FileError("It has a newer format than this program reads. Upgrade nplm-tui.")
    if version not in range(1, FORMAT_VERSION + 1):
        raise FileError(f"A lesson starts with the line format_version = {FORMAT_VERSION}.")


def _check_keys(table: Mapping[str, Any], kinds: Mapping[str, type]) -> None:
    for key, value in table.items():
        check_name("key", key, kinds)
        if type(value) is not kinds[key]:
            raise FileError(f"{key} must be {KINDS[kinds[key]]}.")
        if key in MAX_LENGTHS and len(_one_line(table[key])) > MAX_LENGTHS[key]:
            raise FileError(
                f"{key} is over {MAX_LENGTHS[key]} characters long, which is the limit."
            )


def _step(table: dict[str, Any]) -> Step:
    _check_version(table)
    _check_keys(table, STEP_KEYS)
    if not table.get("title", "").strip():
        raise FileError('It needs a title, such as title = "Temperature".')
    pins = tuple(table.get("pins", ()))
    if not all(isinstance(each, str) for each in (*pins, *table.get("fields", {}).values())):
        raise FileError(f"Each pin and each field must be {KINDS[str]}.")
    if table.get("seed", 0) < 0:
        raise FileError("seed must be 0 or more.")
    if table.pop("format_version") == 1:
        table |= migrated(table)
    settings = {name.replace("-", "_"): value for name, value in table.pop("settings", {}).items()}
    for name in settings:
        check_name("setting", name, ["preset", *SETTINGS])
    table.update({key: _one_line(table[key]) for key in MAX_LENGTHS if key in table})
    table["fields"] = {name: _unbroken(text) for name, text in table.get("fields", {}).items()}
    table["pins"] = tuple(dict.fromkeys(map(_unbroken, pins)))  # pinning twice would unpin
    table["sampling"] = sampling_from(DEFAULT, settings.pop("preset", None), settings)
    return Step(**table)


def _unbroken(text: str) -> str:
    """What a field of one line can hold: a space for each line break or other control."""
    return regex.sub(r"[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+", " ", text)


def _one_line(text: str) -> str:
    return " ".join(text.split())
