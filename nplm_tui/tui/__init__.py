"""The app: the only part of the package that uses Textual."""
