"""The app's link to its terminal: starting, reading what is sent, and ending."""

import os

# A new layout takes two frames, and at Textual's 60 a second the second would come 30 ms late.
os.environ.setdefault("TEXTUAL_FPS", "240")
