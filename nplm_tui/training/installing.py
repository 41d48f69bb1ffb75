"""How to install PyTorch, for the system and the installer that this copy has."""

import platform
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

from nplm_tui.errors import TrainingError

INSTALL_PAGE = "https://pytorch.org/get-started/locally/"
CMD_SPECIALS = set(" &()^,;='")  # of the characters that a Windows path may hold


def require_pytorch() -> None:
    if find_spec("torch") is None:
        raise TrainingError(advice())


def advice() -> str:
    system, machine = platform.system(), platform.machine().lower()
    if (system, machine) == ("Darwin", "x86_64"):
        unsupported = "Intel Macs"
    elif system == "Darwin" and platform.mac_ver()[0].partition(".")[0] in ("11", "12", "13"):
        unsupported = "macOS 13 or older"
    elif (system, machine) == ("Windows", "arm64"):
        unsupported = "Windows on Arm"
    else:
        text = f"Training needs PyTorch. To add it, run: {_install_command()}"
        if system == "Linux":
            text += (
                " (about 3 GB, with NVIDIA's libraries). With no NVIDIA GPU, take the far smaller"
                f" CPU build instead: choose CPU at {INSTALL_PAGE}"
            )
        return text
    return (
        f"Training needs PyTorch, whose usual build does not run on {unsupported}."
        " A model that was trained on another machine opens here without it."
    )


def command_line(*arguments: str) -> str:
    """Quoted for this system's shell, so that it can be pasted there."""
    if sys.platform != "win32":
        return shlex.join(arguments)
    return " ".join(f'"{each}"' if CMD_SPECIALS & set(each) else each for each in arguments)


def _install_command() -> str:
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return "pipx inject nplm-tui torch"
    if find_spec("pip") is None:  # as in the environments that uv makes
        return command_line("uv", "pip", "install", "--python", sys.executable, "torch")
    return command_line(sys.executable, "-m", "pip", "install", "torch")
