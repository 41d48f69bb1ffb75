from nplm_tui.core.network.teaching import GradientStep

__all__ = ["GradientStep"]
