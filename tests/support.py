"""Small texts and networks for the tests."""

import random
import subprocess
import sys

import numpy as np
import pytest

from nplm_tui.core.network.model import Network
from nplm_tui.core.network.shape import Shape

IS_WINDOWS = sys.platform == "win32"
needs_modes = pytest.mark.skipif(IS_WINDOWS, reason="files on Windows have no POSIX modes")
needs_links = pytest.mark.skipif(IS_WINDOWS, reason="making a link on Windows takes a privilege")
needs_escapes = pytest.mark.skipif(IS_WINDOWS, reason="a backslash on Windows parts folders")

ANIMALS = ["cat", "dog", "fox", "hen", "goat", "mouse"]
VERBS = ["walking", "sleeping", "eating", "hiding", "running"]
PLACES = ["garden", "bank", "river", "forest", "café", "barn"]
PEOPLE = ["king", "queen", "man", "woman", "human"]

SHAPES = [
    Shape(3, 4, hidden, direct, tied, company=tied)
    for tied in (True, False)
    for hidden, direct in ((5, True), (5, False), (1, True), (0, True))
] + [Shape(3, 4, 5, True, tied, company=tied, memory=True) for tied in (True, False)]
TINY = [
    "--no-memory",
    "--averaging",
    "0",
    "--order",
    "4",
    "--embedding",
    "16",
    "--hidden",
    "24",
    "--batch",
    "256",
    "--negatives",
    "64",
]


def story(paragraphs=300, seed=0):
    rng = random.Random(seed)

    def sentence():
        animal, verb, place, person = map(rng.choice, (ANIMALS, VERBS, PLACES, PEOPLE))
        rare = "".join(rng.choices("bdglmnrst", k=2)) + rng.choice(["ing", "ed", "olo"])
        return rng.choice(
            [
                f"The {animal} is {verb} in the {place}.",
                f"Now the {animal} is {verb} by the well-known {place}.",
                f'"I am a {person}," said the {person}\'s {animal}.',
                f"I don't think the {person} {rare} in the year {rng.randrange(1990, 1994)}.",
            ]
        )

    return [" ".join(sentence() for _ in range(rng.randrange(2, 7))) for _ in range(paragraphs)]


def random_network(shape, vocabulary=12, seed=0):
    rng = np.random.default_rng(seed)
    sizes = shape.tensors(vocabulary)
    return Network(
        shape, **{name: rng.normal(0, 0.5, size).astype(np.float32) for name, size in sizes.items()}
    )


def nplm(*arguments, launcher=()):
    """The command line for a real process."""
    return [sys.executable, *launcher, "-m", "nplm_tui", *map(str, arguments)]


def run_nplm(*arguments, **options):
    return subprocess.run(
        nplm(*arguments), capture_output=True, timeout=300, check=False, **options
    )
