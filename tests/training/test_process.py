import subprocess
import sys
from pathlib import Path

import pytest

from nplm_tui.training.checkpoint import checkpoint_path

PARENT = """
import functools, os, subprocess, sys
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.process import TrainingProcess
from nplm_tui.training.report import Report

# The child keeps our standard error open, so that the test can wait for it.
subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[os.dup(2)])
config = TrainingConfig.parse(files=sys.argv[1:], out="mine", epochs=9999, hidden=8, embedding=8)
for event in TrainingProcess(config).events():
    if isinstance(event, Report):
        print("training", flush=True)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it waits on an inherited descriptor")
def test_the_trainer_saves_and_ends_when_the_app_is_killed(corpus):
    pytest.importorskip("torch")  # for the subprocess
    command = [sys.executable, "-c", PARENT, corpus]
    parent = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert parent.stdout.readline() == b"training\n"
    parent.kill()
    parent.communicate(timeout=60)
    assert checkpoint_path(Path("mine")).exists()
