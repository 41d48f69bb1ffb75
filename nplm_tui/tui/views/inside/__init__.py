"""Inside: how did this context become this score, and how does one error change the vectors?"""

from nplm_tui.tui.views.inside.forward import ForwardView
from nplm_tui.tui.views.inside.score import ScoreView
from nplm_tui.tui.views.inside.teach import TeachView

VIEWS = (ForwardView, ScoreView, TeachView)
