"""Meaning emerging, live: a toy language and a network whose vectors are points."""

from textual.binding import Binding
from textual.content import Content
from textual.timer import Timer

from nplm_tui.core.network.toy import KINDS, SCRAMBLED, STEPS, WITHHELD, Toy, ToyState
from nplm_tui.display import fit, percent
from nplm_tui.tui.state.snapshot import Snapshot
from nplm_tui.tui.state.workspace import Workspace
from nplm_tui.tui.widgets.drawing import HEADING, QUIET, line
from nplm_tui.tui.widgets.painting import Painting, Viewport
from nplm_tui.tui.widgets.plots import Point, scatter
from nplm_tui.tui.widgets.view import View

SECONDS, FRAMES_PER_SECOND = 20, 10
LOOKS = {
    "animal": ("$text-success", "●"),
    "verb": ("$text-error", "▲"),
    "place": ("$text-primary", "■"),
    "article": ("$text-warning", "◇"),
    "preposition": ("$foreground", "○"),
}


class ToyView(View[ToyState]):
    ID = "toy"
    TITLE = "Toy language"
    ABOUT = (
        "A network learns a tiny language while you watch. Each word's vector has just two numbers,"
        " so it can be drawn as a point. Nobody tells the network what an animal is, yet the"
        " animals gather. One sentence is withheld from it, and becomes likely all the same."
    )
    BINDINGS = [
        Binding(
            "enter,space", "play", "Start or pause", tooltip="Start or pause the toy's learning"
        ),
        Binding(
            "r",
            "restart",
            "New random start",
            tooltip="Start the toy again from other random points",
        ),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._seed = 0
        self.toy = Toy(self._seed)
        self._timer: Timer | None = None

    def compute(self, state: Snapshot, viewport: Viewport) -> ToyState:
        return self.toy.snapshot()

    def paint(self, result: ToyState, viewport: Viewport) -> Painting:
        now, sentences, width = result, result.sentences, viewport.width
        points = [
            Point(word, *now.points[word], *LOOKS[kind])
            for kind, words in KINDS.items()
            for word in words
        ]
        legend = [(f"{mark} {kind}  ", style) for kind, (style, mark) in LOOKS.items()]

        def row(name: str, sentence: str, count: int, probability: float) -> Content:
            return line(
                (fit(name, 10), HEADING),
                fit(sentence, min(width - 38, 29)),
                f" seen {count}×  P {percent(probability)}",
            )

        lines = [
            *scatter(points, width, max(viewport.height - 4, 3)),
            line(*legend, ("(it is not told)" * (width >= 70), QUIET)),
            row("trained", "a typical sentence", 1, now.typical),
            row("withheld", WITHHELD, sentences.count(WITHHELD), now.withheld),
            row("scrambled", SCRAMBLED, sentences.count(SCRAMBLED), now.scrambled),
        ]
        title = f"Word vectors as points, learned from {len(sentences):,} sentences"
        waiting = "The points start at random. Enter starts the learning."
        return Painting(title, lines, f"Step {now.step:,} of {STEPS:,}" if now.step else waiting)

    def reset(self) -> None:
        self.stop()
        self._seed = 0
        self.toy = Toy(self._seed)

    def stop(self) -> bool:
        timer, self._timer = self._timer, None
        if timer:
            timer.stop()
        return timer is not None

    def action_play(self) -> None:
        if self.toy.finished:
            self.action_restart()
        if not self.stop():
            self._timer = self.set_interval(1 / FRAMES_PER_SECOND, self._learn_more)

    def action_restart(self) -> None:
        self.stop()
        self._seed += 1
        self.toy = Toy(self._seed)
        self.redraw()

    def _learn_more(self) -> None:
        self.toy.learn(STEPS // (SECONDS * FRAMES_PER_SECOND))
        if self.toy.finished:
            self.stop()
        self.redraw()
