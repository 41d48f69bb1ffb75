"""Generation beside two transformers in llama.cpp, at 8 bits. Each side has two threads.

A network's speed depends on its shape and not on its weights, so the peers' weights are random.
llama-bench leaves out tokenizing and sampling, which our side includes. Build llama.cpp for
your processor: a package that was built without AVX2 may run at half the speed.
"""

import json
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measuring import medians
from benchmarks.speed import table
from nplm_tui import load

TOKENS, TURNS, POSITIONS = 128, 3, 1024


@dataclass(frozen=True)
class Transformer:
    architecture: str
    vocabulary: int
    layers: int
    heads: int
    width: int
    feed_forward: int

    def tensors(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """The name and shape of each. The table of tokens is also the output layer."""
        d, f = self.width, self.feed_forward
        whole: dict[str, tuple[int, ...]] = {"output_norm": (d,)}
        block = {"attn_norm": (d,), "attn_output": (d, d)}
        block |= {"ffn_norm": (d,), "ffn_up": (f, d), "ffn_down": (d, f)}
        yield "token_embd.weight", (self.vocabulary, d)
        if self.architecture == "gpt2":
            yield "position_embd.weight", (POSITIONS, d)
            block |= {"attn_qkv": (3 * d, d)}
        else:
            block |= {"attn_q": (d, d), "attn_k": (d, d), "attn_v": (d, d), "ffn_gate": (f, d)}
        blocks = {f"blk.{i}.{name}": block[name] for i in range(self.layers) for name in block}
        for name, shape in (whole | blocks).items():
            yield f"{name}.weight", shape
            if self.architecture == "gpt2":
                yield f"{name}.bias", shape[:1]


PEERS = {
    "a Llama of our size, 15M parameters": Transformer("llama", 32_000, 6, 6, 288, 768),
    "distilgpt2's shape, 82M parameters": Transformer("gpt2", 50_257, 6, 12, 768, 3072),
}


def measure() -> None:
    table.heading(f"Generating {TOKENS} tokens, beside llama.cpp at Q8_0")
    if not shutil.which("llama-bench"):
        table.row("  Skipped: it needs llama-bench on the PATH, from llama.cpp.")
        return
    write = partial(load().generate, "The old man", TOKENS, seed=1)
    with TemporaryDirectory() as folder, threadpool_limits(2, user_api="blas"):
        for name, transformer in PEERS.items():
            _write_gguf(transformer, path := Path(folder, "peer.gguf"))
            turns = [(TOKENS / medians([write], 3)[0], _rate(path)) for _ in range(TURNS)]
            ours, peer = map(statistics.median, zip(*turns, strict=True))
            table.rates(name, ours, peer)


def _rate(model: Path) -> float:
    """In tokens a second."""
    options = ["-t", "2", "-p", "0", "-n", str(TOKENS), "-r", "3", "-o", "json"]
    done = subprocess.run(["llama-bench", "-m", model, *options], check=True, capture_output=True)
    return statistics.median(json.loads(done.stdout)[0]["samples_ts"])


def _write_gguf(transformer: Transformer, out: Path) -> None:
    """With no tokenizer, since llama-bench reads and writes no text."""
    writer = gguf.GGUFWriter(out, transformer.architecture)
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(transformer.vocabulary)
    writer.add_block_count(transformer.layers)
    writer.add_context_length(POSITIONS)
    writer.add_embedding_length(transformer.width)
    writer.add_feed_forward_length(transformer.feed_forward)
    writer.add_head_count(transformer.heads)
    writer.add_layer_norm_eps(1e-5)
    writer.add_layer_norm_rms_eps(1e-5)

    rng, eight_bits = np.random.default_rng(0), gguf.GGMLQuantizationType.Q8_0
    for name, shape in transformer.tensors():
        weight = 0.02 * rng.standard_normal(shape, np.float32)
        if weight.ndim == 1 or name.startswith("position"):
            writer.add_tensor(name, weight)
        else:
            writer.add_tensor(name, gguf.quantize(weight, eight_bits), raw_dtype=eight_bits)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
