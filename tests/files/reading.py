"""What the tests of reading share."""

from pathlib import Path

from nplm_tui.files.text import Reader

SAMPLES = Path(__file__).parent / "samples"


def read(name, data=None, **options):
    """The paragraphs of a file, which is written first if there is `data`."""
    if data is not None:
        Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return list(Reader(**options).paragraphs([Path(name)]))
