import sys

from nplm_tui.cli import main

sys.exit(main())
