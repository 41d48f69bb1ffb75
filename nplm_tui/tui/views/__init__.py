"""The views, a file for each, and the tabs that they are in."""

from dataclasses import dataclass
from typing import Any

from nplm_tui.tui.views.atlas import AtlasView
from nplm_tui.tui.views.compare import CompareView
from nplm_tui.tui.views.counts import CountsView
from nplm_tui.tui.views.futures import FuturesView
from nplm_tui.tui.views.neighbors import NeighborsView
from nplm_tui.tui.views.network import NetworkView
from nplm_tui.tui.views.next_word import NextWordView
from nplm_tui.tui.views.softmax import SoftmaxView
from nplm_tui.tui.views.surprise import SurpriseView
from nplm_tui.tui.views.teach import TeachView
from nplm_tui.tui.views.toy import ToyView
from nplm_tui.tui.views.why import WhyView
from nplm_tui.tui.views.your_text import YourTextView
from nplm_tui.tui.widgets.view import View

AnyView = View[Any, Any]


@dataclass(frozen=True)
class Tab:
    id: str
    title: str
    views: tuple[type[AnyView], ...]


PREDICT = Tab(
    "predict", "Predict", (NextWordView, FuturesView, SoftmaxView, CompareView, SurpriseView)
)
WORDS = Tab("words", "{Unit}s", (NeighborsView, AtlasView))
INSIDE = Tab("inside", "Inside", (NetworkView, WhyView, CountsView))
LEARN = Tab("learn", "Learn", (ToyView, TeachView, YourTextView))

TABS = PREDICT, WORDS, INSIDE, LEARN
VIEWS = {view.ID: view for tab in TABS for view in tab.views}
FIELDS = {field.id: field for view in VIEWS.values() for field in view.FIELDS}
HOME = NextWordView.ID
