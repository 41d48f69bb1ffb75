"""One model opened up, for a front end that shows how a prediction came about."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nplm_tui.core.arrays import Floats
from nplm_tui.core.network import explanation
from nplm_tui.core.network.explanation import ForwardPass, Shares
from nplm_tui.core.network.model import EVERY_PATH, Paths
from nplm_tui.core.predict import hidden_units
from nplm_tui.core.predict.distribution import Distribution
from nplm_tui.core.predict.hidden_units import HiddenUnit, SampledText, Triggers
from nplm_tui.core.predict.prediction import Prediction, Predictor
from nplm_tui.core.predict.sampling import RAW, Sampling
from nplm_tui.core.predict.scoring import Surprise, SurpriseMeter
from nplm_tui.core.predict.softmax_steps import Scores
from nplm_tui.core.text.context import Context, Span
from nplm_tui.core.trigram import Order, count_orders
from nplm_tui.core.words import substitutes
from nplm_tui.core.words.substitutes import Change, Substitutes


@dataclass(frozen=True, eq=False)
class ModelInside:
    _predictor: Predictor

    # From a context to the bars

    def forward_pass(self, context: Context) -> ForwardPass:
        own = self._predictor
        return explanation.forward_pass(own.network, own.tokenizer, own.history(context))

    def shares(self, context: Context, token: int, paths: Paths = EVERY_PATH) -> Shares:
        """A token's score, split exactly among the tokens of the text. Quicker than `explain`."""
        own = self._predictor
        return explanation.shares(own.network, own.history(context), token, paths)

    def predict_through(self, context: Context, paths: Paths, top: int) -> Prediction:
        """The network's own bars, with some of its paths switched off."""
        own = self._predictor
        logits = explanation.logits_through(own.network, own.history(context), paths)
        return self.predict_from(context, logits, top)

    def predict_from(
        self, context: Context, logits: Floats, top: int, sampling: Sampling = RAW
    ) -> Prediction:
        """The bars for scores that are already known."""
        return self.bars(self._predictor.distribution(context, sampling, logits), top)

    def bars(self, distribution: Distribution, top: int) -> Prediction:
        return self._predictor.listing(distribution, top)

    def scores(self, context: Context) -> Scores:
        """What the softmax is given, for following it step by step."""
        own = self._predictor
        return own.scores(own.distribution(context, RAW), own.network.b)

    def count_orders(self, context: Context, token: int) -> list[Order]:
        """How often a token was seen after no token, the last one, and the last two."""
        return count_orders(self._predictor.trigram(), self._predictor.tokenizer, context, token)

    def surprise(self, spans: list[Span], before: Context, mix: float = 0) -> Surprise:
        """The bits of each word. It is quick for a text that is much like the last one."""
        return self._surprise_meter.measure(spans, mix, before)

    @cached_property
    def _surprise_meter(self) -> SurpriseMeter:
        return SurpriseMeter(self._predictor)

    # Hidden units

    def units(self, context: Context, forward: ForwardPass, numbers: list[int]) -> list[HiddenUnit]:
        """What each of these units does to the prediction of a forward pass."""
        return hidden_units.units(self._predictor, context, forward.hidden, forward.logits, numbers)

    def write_more(self, so_far: SampledText) -> SampledText:
        """Text in which to look for triggers. It takes seconds, so it comes in parts."""
        return hidden_units.write_more(self._predictor, so_far)

    def triggers(self, text: SampledText, unit: int, top: int) -> Triggers:
        """The contexts that switch a unit on."""
        return hidden_units.triggers(self._predictor.network, text, unit, top)

    # What teaching has changed since `loaded`

    def change(self, loaded: "ModelInside", context: Context, token: int) -> Change:
        own, histories = self._predictor, np.array([self._predictor.history(context)])
        return substitutes.changes(loaded._predictor.network, own.network, histories, token)[0]

    def swappable(self, context: Context) -> list[int]:
        """The whole words in the window, the rarest first."""
        return substitutes.swappable(self._predictor, context)

    def substitutes(
        self, loaded: "ModelInside", context: Context, swapped: int, token: int, count: int
    ) -> Substitutes:
        """The change in a token's probability, with one word of the context swapped for others."""
        return substitutes.substitutes(
            loaded._predictor, self._predictor.network, context, swapped, token, count
        )
