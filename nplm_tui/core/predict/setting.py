from nplm_tui.core.predict.sampling import Setting

__all__ = ["Setting"]
