"""Counts: what would counting n-grams say, and why does the network do better?"""

from nplm_tui.tui.views.counts.trigram import TrigramView

VIEWS = (TrigramView,)
