"""Where training runs: the device, its number format, and any other processes."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, distributed

from nplm_tui.errors import Hint, Option, TrainingError, note

USE_CPU = Hint(Option("device", "cpu"), "trains on the CPU")
OUT_OF_MEMORY = ("out of memory", "allocate memory", "not enough memory", "bad_alloc")


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype  # of the matrix products; the weights are always float32
    rank: int = 0
    processes: int = 1

    @property
    def is_main(self) -> bool:
        """Only the main process reports and writes the files."""
        return self.rank == 0

    @property
    def microbatch(self) -> int:
        """Examples worked on at once: what fits a CPU's cache, or enough to fill a GPU."""
        return 2048 if self.device.type == "cpu" else 65536

    @property
    def spare_cores(self) -> int:
        return 0 if self.device.type == "cpu" else min(torch.get_num_threads() - 1, 6)

    def all_reduce(self, tensors: Iterable[Tensor]) -> None:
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
        self.all_reduce([tensor])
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
        with _reporting_memory():
            yield Hardware(chosen, dtype)
        return
    distributed.init_process_group("nccl" if chosen.type == "cuda" else "gloo")
    try:
        with _reporting_memory():
            yield Hardware(chosen, dtype, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


@contextmanager
def _reporting_memory() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # only CUDA has a class of its own for this
        if not any(phrase in str(error) for phrase in OUT_OF_MEMORY):
            raise
        raise TrainingError(
            "There is not enough memory to train this model. Try a smaller shape or vocabulary.",
            Hint(Option("batch", metavar="N"), "sets how much is worked on at once"),
        ) from error


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy an array to a device. Pinned memory lets the copy overlap with a GPU's work."""
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def _device(name: str) -> torch.device:
    present = {
        "cpu": True,
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
    }
    device = ("cuda" if present["cuda"] else "cpu") if name == "auto" else name
    if not present[device]:
        raise TrainingError(f"PyTorch finds no {device} device here.", USE_CPU)
    if device != "cuda":
        return torch.device(device)
    processes, cards = int(os.environ.get("LOCAL_WORLD_SIZE", "1")), torch.cuda.device_count()
    if processes > cards:
        raise TrainingError(
            f"This machine has {processes} processes for {cards} GPUs; start one for each GPU.",
            USE_CPU,
        )
    try:
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", "0")))
        torch.ones(1, device="cuda").add(1).item()  # a card is "available" with no kernels for it
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        problem = f"The installed PyTorch cannot use the GPU ({cause})"
        if name == "cuda" or int(os.environ.get("WORLD_SIZE", "1")) > 1:  # they must all agree
            raise TrainingError(f"{problem}.", USE_CPU) from error
        note(f"{problem}, so training is on the CPU.")
        return torch.device("cpu")
    return torch.device("cuda")


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and any(
        torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16", "bf16")
    )
