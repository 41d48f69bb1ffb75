"""Train: what happens when it learns from my text?"""

from nplm_tui.tui.train.models import ModelsView
from nplm_tui.tui.train.own_text import OwnTextView
from nplm_tui.tui.train.toy import ToyView

VIEWS = (OwnTextView, ToyView, ModelsView)
