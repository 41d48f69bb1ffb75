"""Words: which words sit near this one, and what does one vector per word get wrong?"""

from nplm_tui.tui.views.words.company import CompanyView
from nplm_tui.tui.views.words.guess import GuessView
from nplm_tui.tui.views.words.map import MapView
from nplm_tui.tui.views.words.neighbors import NeighborsView
from nplm_tui.tui.views.words.senses import SensesView
from nplm_tui.tui.views.words.two_uses import TwoUsesView

VIEWS = (NeighborsView, MapView, CompanyView, SensesView, TwoUsesView, GuessView)
