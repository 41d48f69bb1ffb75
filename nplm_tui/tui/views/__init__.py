"""The views, in a package for each tab."""
