"""Train: what happens when it learns from my text?"""

from nplm_tui.tui.views.train.models import ModelsView
from nplm_tui.tui.views.train.own_text import OwnTextView
from nplm_tui.tui.views.train.toy import ToyView

VIEWS = (OwnTextView, ToyView, ModelsView)
