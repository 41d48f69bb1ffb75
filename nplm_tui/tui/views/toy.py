"""A network learns a toy language while its embeddings are drawn as points."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from nplm_tui.core.network.toy import (
    GRAMMAR,
    KINDS,
    SCRAMBLED,
    SENTENCES,
    STEPS,
    TYPICAL,
    WITHHELD,
    SentenceStep,
    Toy,
)
from nplm_tui.display import fit, percent
from nplm_tui.tui.state.state import State, ViewState
from nplm_tui.tui.widgets.canvas import Canvas
from nplm_tui.tui.widgets.drawing import (
    BAR,
    BLANK,
    CHOSEN_BAR,
    HEADING,
    LOSS,
    MARK,
    NEGATIVE,
    QUIET,
    bar_row,
    columns,
    is_large,
    line,
    prose,
)
from nplm_tui.tui.widgets.view import Picture, View

STEPS_PER_FRAME, FRAMES_PER_SECOND = 6, 12
LOOKS = {
    "animal": ("●", "$text-success"),
    "verb": ("▲", "$text-error"),
    "place": ("■", "$text-primary"),
    "article": ("◇", "$text-warning"),
    "preposition": ("○", "$foreground"),
}
LEGEND = line("  ").join(line((f"{mark} {kind}", style)) for kind, (mark, style) in LOOKS.items())
ARROW = 0.25  # the longest arrow, as a share of the plane
PERFECT = 1 / (len(SENTENCES) + 1)  # what a network that knew the language would give a sentence


@dataclass(frozen=True)
class Run(ViewState):
    seed: int = 0
    learned: Toy | None = None

    @property
    def toy(self) -> Toy:
        return self.learned or Toy.random(abs(self.seed))


class ToyView(View[Run, None]):
    ID = "toy"
    TITLE = "Toy language"
    ABOUT = (
        "A network learns a tiny language while you watch. Each word's embedding has just two"
        " numbers, so it can be drawn as a point. → learns one sentence, and shows the guesses,"
        " their errors and the points that move. Enter runs on. Nobody tells the network what an"
        " animal is, yet the animals gather. One sentence is never shown to it, and becomes likely"
        " all the same."
    )
    OWN = Run
    BINDINGS = [
        Binding("right", "one_sentence", "One sentence", tooltip="Let the toy learn one sentence"),
        Binding(
            "enter,space",
            "run",
            "Run or pause",
            key_display="Enter",
            tooltip="Let the toy learn on, or pause it",
        ),
        Binding(
            "asterisk", "restart", "Start again", tooltip="Start the toy from other random points"
        ),
    ]

    @classmethod
    def draw(cls, state: State, own: Run, room: Size) -> Picture[None]:
        toy, side = own.toy, 52 if is_large(room) else 30
        blocks = [_guesses(toy.last, side) if toy.last else _introduction(toy, side)]
        blocks.append(_chances(toy, side))
        if is_large(room):
            blocks.append(_grammar())
        panel = blocks[0]
        for block in blocks[1:]:
            if len(panel) + len(block) < room.height:
                panel += [BLANK, *block]
        plane = Size(room.width - side - 3, room.height)
        lines = columns((_plane(toy, plane), plane.width), (panel[: room.height], side))
        title = "Each word's embedding is a point"
        if toy.last:
            title = f"It learned “{' '.join(guess.word for guess in toy.last.guesses[:-1])}”"
        elif toy.steps:
            title += f": step {toy.steps:,} of {STEPS:,}"
        return Picture(title, lines, LEGEND)

    def stop(self) -> bool:
        return self.stop_playing()

    def action_one_sentence(self) -> None:
        self.stop_playing()
        self.change(learned=self.own.toy.after_one_sentence())

    def action_run(self) -> None:
        if self.stop_playing():
            return
        if self.own.toy.steps == STEPS:
            self.action_restart()
        self.play(
            _learning(self.own.toy), lambda toy: self.change(learned=toy), 1 / FRAMES_PER_SECOND
        )

    def action_restart(self) -> None:
        self.stop_playing()
        self.change(seed=self.own.seed + 1, learned=None)


def _learning(toy: Toy) -> Iterator[Toy]:
    while toy.steps < STEPS:
        toy = toy.trained(STEPS_PER_FRAME)
        yield toy


def _plane(toy: Toy, room: Size) -> list[Content]:
    canvas, points = Canvas(*room), toy.points
    moves = toy.last.moves if toy.last else {}
    everything = np.array([*points.values()])
    low, span = everything.min(axis=0), np.ptp(everything, axis=0)
    margin = np.array([4 + room.width // 20, room.height // 12])
    size = np.array([room.width - 5, room.height - 1]) - 2 * margin
    at = {word: (margin + (point - low) / span * size).round() for word, point in points.items()}

    lengths = {word: np.hypot(*(move / span)) + 1e-12 for word, move in moves.items()}
    for word, move in moves.items():  # a true step would be too short to see
        drawn = ARROW * (1 + lengths[word] / max(lengths.values())) / 2
        arrow = drawn / lengths[word] * move / span * size
        inside = np.clip(at[word] + arrow, 0, np.array(room) - 1) - at[word]
        arrow *= np.min(inside / arrow, where=arrow != 0, initial=1)  # shortened at an edge
        canvas.arrow(tuple(at[word]), tuple(at[word] + arrow), MARK)
    looks = {word: LOOKS[kind] for kind, words in KINDS.items() for word in words}
    styles = {
        word: "$foreground 45%" if moves and word not in moves else looks[word][1]
        for word in points
    }
    words = sorted(points, key=lambda word: word not in moves)
    for word in reversed(words):
        canvas.text(int(at[word][0]), int(at[word][1]), looks[word][0], styles[word])
    for word in words:
        is_pushed_right = word in moves and moves[word][0] > 0
        x = at[word][0] + (-len(word) - 1 if is_pushed_right else 2)
        canvas.label(
            x, at[word][1], word, f"bold {styles[word]}" if word in moves else styles[word]
        )
    return canvas.lines()


def _introduction(toy: Toy, width: int) -> list[Content]:
    text = (
        f"The points start at random. The network has {len(SENTENCES)} sentences to learn from."
        " → learns one, and Enter runs on."
    )
    if toy.steps:
        text = (
            "Words that call for the same guesses are pushed the same way. The network is never"
            " told their kinds."
        )
    return prose(text, width)


def _guesses(step: SentenceStep, width: int) -> list[Content]:
    lines = [line((f"{'guess':8}{'truth':8}error", HEADING))]
    for guess in step.guesses:
        best, word = (each.replace("¶", "(end)") for each in (guess.best, guess.word))
        error = "━" * round((1 - guess.chance) * (width - 21))
        lines.append(
            line(
                (fit(best, 8), QUIET),
                (fit(word, 8), "bold"),
                (error, LOSS),
                f" {1 - guess.chance:.2f}",
            )
        )
    note = "Error is 1 minus the truth's chance. It nudges just these words, along the arrows."
    return [*lines, *prose(note, width, QUIET)]


def _chances(toy: Toy, width: int) -> list[Content]:
    rows = (
        ("a typical sentence", "shown", toy.probability(*TYPICAL), BAR),
        (WITHHELD, "never shown", toy.probability(WITHHELD), CHOSEN_BAR),
        (SCRAMBLED, "scrambled", toy.probability(SCRAMBLED), NEGATIVE),
    )
    most = max(PERFECT, *(chance for _, _, chance, _ in rows))
    lines = [line(("The chance of a whole sentence", HEADING))]
    for sentence, kind, chance, style in rows:
        name = line((f"  {kind:12}", QUIET))
        lines += [
            line(sentence),
            bar_row(name, chance / most, percent(chance, width - 14), width, style),
        ]
    return lines


def _grammar() -> list[Content]:
    return [line(("The language", HEADING))] + [
        line((fit(kind, 13), QUIET), (" ".join(KINDS[kind]), LOOKS[kind][1])) for kind in GRAMMAR
    ]
