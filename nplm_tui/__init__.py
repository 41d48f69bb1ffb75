"""See a neural probabilistic language model think.

>>> import nplm_tui
>>> model = nplm_tui.load()
>>> prediction = model.predict("the cat is", top=5)
"""

from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.errors import NplmError
from nplm_tui.language_model import LanguageModel, load

__version__ = "0.1.0"
__all__ = ["LanguageModel", "NplmError", "Sampling", "__version__", "load"]
