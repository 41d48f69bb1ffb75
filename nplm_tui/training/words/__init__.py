"""Vectors for the words that have no token, from their contexts. Nothing here needs PyTorch."""
