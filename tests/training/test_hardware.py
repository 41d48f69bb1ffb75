"""GPUs are stood in for: these test what is said about them, not that they train."""

import pytest
import torch

from nplm_tui.errors import TrainingError
from nplm_tui.training.hardware import use_hardware


@pytest.fixture
def unusable_gpu(monkeypatch):
    def fail(_):
        raise RuntimeError("CUDA error: no kernel image is available\nMore advice.")

    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    monkeypatch.setattr("torch.cuda.set_device", fail)


def test_a_gpu_that_cannot_be_used_gives_way_to_the_cpu(unusable_gpu, caplog):
    with use_hardware("auto") as hardware:
        assert hardware.device.type == "cpu"
    assert "no kernel image is available), so training is on the CPU" in caplog.text
    with pytest.raises(TrainingError, match="device='cpu'"), use_hardware("cuda"):
        pass


def test_more_processes_than_gpus_are_refused(unusable_gpu, monkeypatch):
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    with pytest.raises(TrainingError, match="2 processes for 1 GPU"), use_hardware("auto"):
        pass


def test_running_out_of_memory_is_one_line():
    with pytest.raises(TrainingError, match="not enough memory"), use_hardware("cpu"):
        torch.empty(1 << 60, dtype=torch.uint8)
