"""Predict: what comes next, how sure is the model, and what does sampling do to that?"""

from nplm_tui.tui.views.predict.bars import BarsView
from nplm_tui.tui.views.predict.compare import CompareView
from nplm_tui.tui.views.predict.futures import FuturesView
from nplm_tui.tui.views.predict.steps import StepsView
from nplm_tui.tui.views.predict.surprise import SurpriseView

VIEWS = (BarsView, FuturesView, StepsView, CompareView, SurpriseView)
