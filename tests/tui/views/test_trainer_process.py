import subprocess
import sys
from pathlib import Path

from nplm_tui.files.container import beside
from nplm_tui.tui.views.train.process import TrainerProcess
from tests.support import TINY

OUT = Path("mine.safetensors")
APP = """
import functools, os, subprocess, sys
from nplm_tui.tui.views.train.process import TrainerProcess
subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[os.dup(2)])
trainer = TrainerProcess(sys.argv[1:])
for line in trainer.lines():
    if '"step"' in line:
        print("training", flush=True)
"""


def endless(corpus):
    return [f"--out={OUT}", "--minutes=2", *TINY, str(corpus)]


def test_stopping_saves_and_needs_no_signal_from_outside(corpus, monkeypatch):
    monkeypatch.delattr(subprocess.Popen, "send_signal")
    trainer, last_report = TrainerProcess(endless(corpus)), ""
    for line in trainer.lines():
        if '"event"' in line:
            last_report = line
            trainer.stop()
    assert '"stopped"' in last_report and beside(OUT, "resume").exists()


def test_the_trainer_saves_and_ends_when_the_app_is_killed(corpus):
    command = [sys.executable, "-c", APP, *endless(corpus)]
    app = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert app.stdout.readline() == b"training\n"
    app.kill()
    app.communicate(timeout=60)  # until the trainer has let go of the app's standard error
    assert beside(OUT, "resume").exists()
