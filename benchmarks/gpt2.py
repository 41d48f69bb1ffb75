"""Transformers trained on far more text: distilgpt2 as a peer, and GPT-2 as a judge."""

import math
from collections.abc import Iterable

import torch
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM, AutoTokenizer, logging

from nplm_tui.core.predict.sampling import Sampling

NAME = "distilbert/distilgpt2"
# Once it has been downloaded, a fresh process need not ask the network about it.
FIRST_PREDICTION = f"""
from transformers import AutoModelForCausalLM, AutoTokenizer, logging
logging.disable_progress_bar()
tokenizer = AutoTokenizer.from_pretrained("{NAME}", local_files_only=True)
network = AutoModelForCausalLM.from_pretrained("{NAME}", local_files_only=True)
network(**tokenizer("the cat is", return_tensors="pt"))
"""


class Gpt2:
    def __init__(self, name: str = NAME) -> None:
        logging.disable_progress_bar()
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._network = AutoModelForCausalLM.from_pretrained(name)
        self.parameters: int = self._network.num_parameters()
        self.megabytes: float = self._network.get_memory_footprint() / 1e6  # float32, as on disk

    @torch.no_grad()
    def bits(self, texts: Iterable[str]) -> float:
        """For every token of each text and its line break, with nothing before it."""
        nats, longest = 0.0, self._network.config.n_positions
        for text in texts:
            tokens = self._tokenizer.encode(text + "\n", verbose=False)
            ids = torch.tensor([self._tokenizer.bos_token_id, *tokens])
            for seen, wanted in zip(ids[:-1].split(longest), ids[1:].split(longest), strict=True):
                logits = self._network(seen[None]).logits[0]
                nats += cross_entropy(logits, wanted, reduction="sum").item()
        return nats / math.log(2)

    @torch.no_grad()
    def bits_after(self, prompt: str, text: str) -> float:
        """For a short text alone, given the prompt that it continues."""
        given, wanted = self._tokenizer.encode(prompt), self._tokenizer.encode(text)
        ids = torch.tensor([[self._tokenizer.bos_token_id, *given, *wanted]])
        logits = self._network(ids[:, :-1]).logits[0, len(given) :]
        return cross_entropy(logits, ids[0, 1 + len(given) :], reduction="sum").item() / math.log(2)

    def generate(self, text: str, tokens: int, sampling: Sampling) -> None:
        self._network.generate(
            **self._tokenizer(text, return_tensors="pt"),
            do_sample=True,
            min_new_tokens=tokens,
            max_new_tokens=tokens,
            temperature=sampling.temperature,
            top_k=sampling.top_k,
            top_p=sampling.top_p,
            min_p=sampling.min_p or None,
            pad_token_id=self._tokenizer.eos_token_id,
        )
