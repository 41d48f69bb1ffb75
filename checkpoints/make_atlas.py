"""Lay out a model's atlas and store it beside the model: `make_atlas.py [MODEL]`."""

import sys
from collections import deque

import nplm_tui
from nplm_tui.core.words.atlas import lay_out
from nplm_tui.files.atlas_file import atlas_path, write_atlas

if __name__ == "__main__":
    model = nplm_tui.load(*sys.argv[1:2])
    [atlas] = deque(lay_out(model.vectors), maxlen=1)
    write_atlas(atlas_path(model.path), atlas, model.vectors)
    print(f"Wrote {len(atlas.words):,} words to {atlas_path(model.path)}")
