"""Where training runs: the device, its number format, and any fellow processes."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, distributed

from nplm_tui.errors import TrainingError


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype  # of the matrix products; the weights are always float32
    rank: int = 0
    processes: int = 1

    @property
    def leads(self) -> bool:
        """One process reports and writes the files."""
        return self.rank == 0

    @property
    def microbatch(self) -> int:
        """Examples worked on at once: what fits a CPU's cache, or enough to fill a GPU."""
        return 2048 if self.device.type == "cpu" else 65536

    @property
    def spare_cores(self) -> int:
        return 0 if self.device.type == "cpu" else min(torch.get_num_threads() - 1, 6)

    def add_up(self, tensors: Iterable[Tensor]) -> None:
        """Replace each tensor with its sum over all the processes."""
        if self.processes > 1:
            for request in [distributed.all_reduce(tensor, async_op=True) for tensor in tensors]:
                request.wait()

    def agree(self, *values: int) -> bool:
        """Does every process have the same values?"""
        everyone: list[object] = [values] * self.processes
        if self.processes > 1:
            distributed.all_gather_object(everyone, values)
        return all(each == values for each in everyone)

    def total(self, value: float) -> float:
        if self.processes == 1:
            return float(value)
        tensor = torch.tensor(float(value), device=self.device)
        self.add_up([tensor])
        return tensor.item()

    def mean(self, value: float) -> float:
        return self.total(value) / self.processes


@contextmanager
def use_hardware(device: str = "auto", precision: str = "auto") -> Iterator[Hardware]:
    """Choose a device and, under `torchrun`, join the other processes."""
    chosen = _device(device)
    bfloat16 = _has_bfloat16(chosen) if precision == "auto" else precision == "bfloat16"
    dtype = torch.bfloat16 if bfloat16 else torch.float32
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Hardware(chosen, dtype)
        return
    distributed.init_process_group("nccl" if chosen.type == "cuda" else "gloo")
    try:
        yield Hardware(chosen, dtype, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


def _device(name: str) -> torch.device:
    present = {
        "cpu": True,
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
    }
    if name == "auto":
        name = "cuda" if present["cuda"] else "cpu"
    if not present[name]:
        raise TrainingError(f"PyTorch finds no {name} device here; use --device cpu.")
    if name == "cuda":
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", "0")))
    return torch.device(name)


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and any(
        torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16", "bf16")
    )
