import sys


def test_samples_come_one_to_a_line_and_each_names_its_seed(cli, tiny):
    options = ["generate", "The cat", "--model", tiny.path, "--sentences", 1]
    several = cli(*options, "--samples", 3)
    seeds = [line.split()[1] for line in several.err.splitlines()]
    assert len(seeds) == 3
    assert several.out == "".join(cli(*options, "--seed", seed).out for seed in seeds)


def test_json_lists_the_samples(cli, tiny):
    result = cli("generate", "--model", tiny.path, "--samples", 2, "--seed", 5, "--json").json
    assert result["samples"] == [vars(each) for each in tiny.generate(seed=5, samples=2).samples]
    assert (result["text"], result["seed"]) == (result["samples"][0]["text"], 5)


def test_a_terminal_is_shown_the_same_text_as_a_pipe(cli, tiny, monkeypatch):
    options = ["generate", "The", "--model", tiny.path, "--seed", 1, "--stop", " is "]
    piped = cli(*options)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delattr(type(tiny), "generate")  # it must stream
    assert cli(*options) == piped and " is " not in piped.out


def test_a_typed_line_break_stops_at_the_end_of_the_paragraph(cli, tiny):
    options = ["generate", "--model", tiny.path, "--seed", 1, "--tokens", 400, "--preset", "raw"]
    first, *rest = cli(*options).out.splitlines()
    assert rest and cli(*options, "--stop", r"\n").out == first + "\n"
