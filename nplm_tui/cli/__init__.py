"""The command line. The app and the trainer are imported only when they are asked for."""

import errno
import os
import sys
from collections.abc import Sequence

from nplm_tui.cli.output import as_flag, prepare_streams, say, saying_notes
from nplm_tui.cli.parser import parse
from nplm_tui.errors import NplmError, SettingError

CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        prepare_streams()
        with saying_notes():
            args = parse(sys.argv[1:] if argv is None else argv)
            status: int | None = args.run(args)
        sys.stdout.flush()
    except NplmError as error:
        say(f"nplm-tui: {error.spell(as_flag)}")
        return 2 if isinstance(error, SettingError) else 1
    except MemoryError:
        say("nplm-tui: There is not enough memory for that.")
        return 1
    except KeyboardInterrupt:
        return 130
    except OSError as error:  # files report their own errors, so this is standard output
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, sys.stdout.fileno())  # or the flush at exit fails too
        if error.errno in CLOSED_PIPE:
            return 0
        say(f"nplm-tui: {error.strerror or error}.")
        return 1
    return status or 0
