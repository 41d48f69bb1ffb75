"""The app's link to its terminal: starting, reading what is sent, and ending.

Only this package uses private names of Textual's. The pin in pyproject.toml is there for them.
"""
