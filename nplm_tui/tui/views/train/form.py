"""The choices that a run needs, as a form."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button, Collapsible, Label, Select, Static

from nplm_tui.core.words.query import parse_list
from nplm_tui.errors import QueryError, SettingError
from nplm_tui.files.companions import with_suffix
from nplm_tui.files.container import SUFFIX
from nplm_tui.files.model_file import BUNDLED, bundled_path
from nplm_tui.files.paths import typed_path
from nplm_tui.training.config import OPTIONS
from nplm_tui.tui.widgets.choices import Choices
from nplm_tui.tui.widgets.drawing import QUIET, line
from nplm_tui.tui.widgets.inputs import PlainInput

ENGLISH, NOTHING = str(bundled_path()), ""  # two of the starting points
LENGTHS: dict[str, dict[str, float]] = {
    "Chosen to suit the text": {},
    "About 1 minute": {"minutes": 1},
    "About 5 minutes": {"minutes": 5},
    "About 30 minutes": {"minutes": 30},
    "One pass over the text": {"epochs": 1},
}
MEMORY = {"Chosen to suit the text": None, "Yes, of older words": True, "None": False}
SIZES = {  # each option's label, and what it means
    "order": ("Window", "how many tokens it sees in order"),
    "embedding": ("Vector size", "numbers in each token's vector"),
    "hidden": ("Hidden units", "the width of its one layer"),
}
KEEPS_SHAPE = "A model keeps the shape that it starts from."
WHY = {  # by whether the text is English prose, and whether it starts from the English model
    (True, True): "This is English prose, so it keeps what that model knows.",
    (True, False): "For English prose, the bundled model writes far better.",
    (False, True): "This is not English prose, so Nothing would suit it better.",
    (False, False): "This is not English prose, so it gets its own vocabulary.",
}


class FileList(Choices):
    """Its arrows lead on to the rest of the form."""

    def action_cursor_down(self) -> None:
        if self.highlighted in (None, self.option_count - 1):
            self.screen.focus_next()
        else:
            super().action_cursor_down()

    def action_cursor_up(self) -> None:
        if self.highlighted:
            super().action_cursor_up()
        else:
            self.screen.focus_previous()


class Dropdown(Select[Any]):
    BINDINGS = [
        Binding("enter", "show_overlay", "Choose"),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__(options.items(), allow_blank=False, compact=True, type_to_search=False)


class Row(HorizontalGroup):
    def __init__(self, label: str, control: Widget) -> None:
        super().__init__(Label(label), control)


class TrainingForm(VerticalScroll, can_focus=False, inherit_bindings=False):
    BINDINGS = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.files, self.button = FileList(), Button("Start training", compact=True, name="start")
        self._note, self._passage, self._why = Static(), Static(), Static()
        self._starts = _starting_points(())
        self._start = Dropdown(self._starts)
        self._length = Dropdown({label: label for label in LENGTHS})
        self._memory = Dropdown({label: label for label in MEMORY})
        self._out = PlainInput(f"mine{SUFFIX}", compact=True)
        self._watch = PlainInput(placeholder="words to follow, with commas", compact=True)
        self._sizes = {
            name: PlainInput(placeholder=about, compact=True) for name, (_, about) in SIZES.items()
        }
        self._shape_note = Static()
        self._more = Collapsible(
            self._shape_note,
            *(Row(SIZES[name][0], box) for name, box in self._sizes.items()),
            Row("Memory", self._memory),
            Row("Watch", self._watch),
            title="The network's shape, and words to watch",
        )
        self._is_english: bool | None = None
        self._suggested = ENGLISH

    def compose(self) -> ComposeResult:
        yield from (self._note, self.files, Row("It reads", self._passage))
        yield from (Row("Start from", self._start), Row("", self._why))
        yield from (Row("How long", self._length), Row("Save as", self._out))
        yield from (self._more, self.button)

    def show(
        self, note: Content, files: Sequence[Content], is_english: bool | None, own: Sequence[Path]
    ) -> None:
        """The starting point follows the text, unless the user has picked another."""
        if note != self._note.content:
            width, height = self._note.size
            self._note.update(note, layout=height != 1 or note.cell_length > width)
        self.files.show(files)
        self.files.can_focus = bool(files)
        chosen = self._start.value
        if (starts := _starting_points(own)) != self._starts:
            self._starts = starts
            self._start.set_options((line(name), path) for name, path in starts.items())
        if is_english is not None and is_english != self._is_english:
            self._is_english = is_english
            suggested, self._suggested = self._suggested, ENGLISH if is_english else NOTHING
            chosen = self._suggested if chosen == suggested else chosen
        self._start.value = chosen if chosen in starts.values() else ENGLISH
        self._explain()

    def show_passage(self, passage: str) -> None:
        """Show one passage as it was read, so that the user sees what will be learned."""
        self._passage.styles.max_height = 2
        self._passage.update(line(passage or ("Choose a text to see a passage of it.", QUIET)))

    def on_select_changed(self) -> None:
        self._explain()

    def _explain(self) -> None:
        start, why = self._start.value, ""
        if self._is_english is not None and start in (ENGLISH, NOTHING):
            why = WHY[self._is_english, start == ENGLISH]
        shape = KEEPS_SHAPE if start else "What you leave empty is chosen to suit the text."
        for label, text in ((self._why, why), (self._shape_note, shape)):
            if (content := line((text, QUIET))) != label.content:
                label.update(content)
        for control in (*self._sizes.values(), self._memory):
            control.disabled = bool(start)

    def toggle_shape(self) -> None:
        self._more.collapsed = not self._more.collapsed
        self._more.query_one("CollapsibleTitle").focus()

    def close_lists(self) -> bool:
        """True if a list of choices was open."""
        opened = [each for each in self.query(Dropdown) if each.expanded]
        for each in opened:
            each.expanded = False
            each.focus()
        return bool(opened)

    @property
    def out(self) -> Path:
        if not (name := self._out.value.strip()):
            raise QueryError(f"Save as needs a name for the model, such as mine{SUFFIX}.")
        return with_suffix(typed_path(name))

    @property
    def start(self) -> Path | None:
        return Path(str(self._start.value)) if self._start.value else None

    @property
    def watched(self) -> list[str]:
        return parse_list(self._watch.value.strip())

    @property
    def options(self) -> dict[str, Any]:
        """The fields of `TrainingConfig` for a run that starts anew."""
        length = LENGTHS[str(self._length.value)]
        if self.start:
            return {**length, "init": self.start}
        sizes = {
            name: _size(name, box.value) for name, box in self._sizes.items() if box.value.strip()
        }
        direct = True if sizes.get("hidden") == 0 else None
        return {**length, **sizes, "direct": direct, "memory": MEMORY[str(self._memory.value)]}


def _size(name: str, typed: str) -> int:
    """Read a size. The form asks for the window, which is one token less than the order."""
    allowed, offset = OPTIONS[name]["values"], 1 if name == "order" else 0
    allowed = replace(allowed, min=allowed.min - offset, max=allowed.max - offset)
    try:
        return allowed.check(name, typed) + offset
    except SettingError:
        raise QueryError(f"{SIZES[name][0]} must be {allowed}, or empty.") from None


def _starting_points(own: Sequence[Path]) -> dict[str, str]:
    """The name and the path of each."""
    bundled = [*map(bundled_path, BUNDLED)]
    starts = {"The bundled English model": ENGLISH, "Nothing: random weights": NOTHING}
    starts |= {f"The bundled {path.stem} model": str(path) for path in bundled[1:]}
    return starts | {f"{p.name}, in {p.parent}": str(p) for p in own if p not in bundled}
