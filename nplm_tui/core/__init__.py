"""The mathematics, in NumPy, with no input or output."""
