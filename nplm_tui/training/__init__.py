"""Training: the only part of the package that uses PyTorch."""
