"""Generation beside distilgpt2 in llama.cpp, at 8 bits. Both have two threads.

llama-bench leaves out tokenizing and sampling, which our side includes.
"""

import json
import shutil
import statistics
import subprocess
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import safetensors.numpy
from threadpoolctl import threadpool_limits

from benchmarks.measuring import medians
from benchmarks.speed import table
from nplm_tui import load

PEER = "distilbert/distilgpt2"
TOKENS, TURNS = 128, 3


def measure() -> None:
    table.heading("Generation, beside distilgpt2 in llama.cpp (Q8_0)")
    if not (shutil.which("llama-bench") and find_spec("gguf") and find_spec("huggingface_hub")):
        return table.row("  Skipped: it needs llama-bench on the PATH, and the bench extras.")
    write = partial(load().generate, "The old man", TOKENS, seed=1)
    with TemporaryDirectory() as folder, threadpool_limits(2, user_api="blas"):
        _convert(path := Path(folder, "distilgpt2.gguf"))
        turns = [(TOKENS / medians([write], 3)[0], _tokens_a_second(path)) for _ in range(TURNS)]
    ours, peer = map(statistics.median, zip(*turns, strict=True))
    return table.rates(f"generate, {TOKENS} tokens", ours, peer, at_least=10)


def _tokens_a_second(model: Path) -> float:
    options = ["-t", "2", "-p", "0", "-n", str(TOKENS), "-r", "3", "-o", "json"]
    done = subprocess.run(["llama-bench", "-m", model, *options], check=True, capture_output=True)
    return statistics.median(json.loads(done.stdout)[0]["samples_ts"])


def _convert(out: Path) -> None:
    """With no tokenizer, since llama-bench reads and writes no text."""
    import gguf
    from huggingface_hub import hf_hub_download

    config = json.loads(Path(hf_hub_download(PEER, "config.json")).read_text(encoding="utf-8"))
    weights = safetensors.numpy.load_file(hf_hub_download(PEER, "model.safetensors"))
    writer = gguf.GGUFWriter(out, "gpt2")
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["n_layer"])
    writer.add_context_length(config["n_positions"])
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config["n_layer"])
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for theirs, weight in weights.items():
        name = names.get_name(theirs, try_suffixes=(".weight", ".bias"))
        if name is None or weight.ndim > 2:  # an attention mask
            continue
        if weight.ndim == 1 or name.startswith("position"):
            writer.add_tensor(name, weight)
        else:
            rows = np.ascontiguousarray(weight.T if name.startswith("blk") else weight)
            writer.add_tensor(name, gguf.quantize(rows, eight_bits), raw_dtype=eight_bits)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
