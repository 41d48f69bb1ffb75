"""The commands that ask a model something, and how each answer reads."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from nplm_tui.cli import options
from nplm_tui.cli.output import chance, print_json, print_rows, say, spreadsheet_safe
from nplm_tui.cli.progress import progress
from nplm_tui.core.network.explanation import Explanation
from nplm_tui.core.words.neighbors import Among, Source, WordList
from nplm_tui.display import percent, rounded_to_sum, times
from nplm_tui.language_model import LanguageModel, load


def predict(args: Namespace) -> None:
    result = load(args.model).predict(
        args.text, args.top, args.word, sampling=options.sampling(args)
    )
    if args.json:
        return print_json(result)
    listed = [(each.token, each.probability) for each in result.candidates]
    listed.append(("(all others)", result.other))
    listed += [(f"{each.word} (rank {each.rank:,})", each.probability) for each in result.words]
    print_rows([(label, chance(p)) for label, p in listed], _relative([p for _, p in listed]))
    by = [each.removed_by for each in result.candidates] + [w.removed_by for w in result.words]
    filters = set(filter(None, by))
    removed = f"; those at 0% were removed by {' or '.join(sorted(filters))}" if filters else ""
    return say(f"entropy {result.entropy_bits:.2f} bits{removed}")


def neighbors(args: Namespace) -> None:
    vectors = options.vectors(args) or load(args.model).vectors
    result = vectors.neighbors(args.query, args.top, args.among)
    if args.json:
        return print_json(result)
    if isinstance(result, Among) and result.unknown:
        say(f"Left out, with no vector: {', '.join(result.unknown)}")
    if isinstance(result, WordList):
        say("Each pair, the nearest first: cosine")
        pairs = [(f"{each.first} ~ {each.second}", f"{each.cosine:.3f}") for each in result.pairs]
        print_rows(pairs, [each.cosine for each in result.pairs])
        return say(f"The odd one out is {result.odd_one_out}.") if result.odd_one_out else None
    rows = [[each.word, f"{each.cosine:.3f}"] for each in result.neighbors]
    heading = f"Nearest to {result.query}{_source(result.source, result.composed_from)}: cosine"
    if any(each.count is not None for each in result.neighbors):
        heading += ", training count"
        for row, each in zip(rows, result.neighbors, strict=True):
            row.append("" if each.count is None else f"{each.count:,}")
    say(heading)
    return print_rows(rows, [each.cosine for each in result.neighbors])


def similarity(args: Namespace) -> None:
    vectors = options.vectors(args) or load(args.model).vectors
    cosine = vectors.similarity(args.first, args.second)
    return print_json({"cosine": cosine}) if args.json else print(f"{cosine:.3f}")


def company(args: Namespace) -> None:
    result = load(args.model).company(args.word, args.top, args.by_lift)
    if args.json:
        return print_json(result)
    source = _source(result.source, result.composed_from)
    say(f"Around {result.word}{source}: probability, times likelier than usual")
    rows = [
        (each.token, chance(each.probability), f"{each.lift:.1f}×") for each in result.candidates
    ]
    sizes = [each.lift if args.by_lift else each.probability for each in result.candidates]
    return print_rows([*rows, ("(all others)", chance(result.other), "")], _relative([*sizes, 0]))


def explain(args: Namespace) -> None:
    model = load(args.model)
    _note_first_token(model, args.word)
    result = model.explain(args.text, args.word)
    if args.json:
        return print_json(result)
    terms = rounded_to_sum([result.bias, result.direct, result.hidden], 3)
    names = [
        "bias, b",
        "direct path, Wx",
        "hidden path, U tanh(d + Hx)",
        f"score of {result.token}",
    ]
    print_rows(_signed(names, terms))
    print()
    if not sys.stdout.isatty():
        return _print_every_token(result)
    words = [each for each in result.context if each.share]
    shares = rounded_to_sum([result.baseline, *(each.share for each in words)], 3, sum(terms))
    names = ["(an empty text)", *(each.token for each in words), names[-1]]
    return print_rows(_signed(names, shares))


def counts(args: Namespace) -> None:
    model = load(args.model)
    _note_first_token(model, args.word)
    result = model.counts(args.text, args.word)
    if args.json:
        return print_json(result)
    rows = [
        (
            each.context or "(anything)",
            times(each.context_count, result.min_count),
            times(each.count, result.min_count),
        )
        for each in reversed(result.orders)
    ]
    print_rows([("context", "seen", f"followed by {result.token}"), *rows])
    summary = f"The n-gram gives {result.token} {percent(result.probability)}"
    summary += f", from order {result.order_used} down."
    if result.last_text_only:
        summary += " These are counts of its last training text only."
    return say(summary)


def export(args: Namespace) -> None:
    with progress("Exporting"):
        result = load(args.model).export(args.format, args.out, args.force)
    if args.json:
        return print_json(result)
    labels = f", and their labels to {result.labels}" if result.labels else ""
    return say(f"Wrote {result.words:,} rows to {result.path}{labels}.")


def info(args: Namespace) -> None:
    result = load(args.model).info()
    if args.json:
        return print_json(result)

    def shown(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"{value:,}" if isinstance(value, int) else spreadsheet_safe(str(value))

    return print_rows(
        [
            (name.replace("_", " "), shown(value))
            for name, value in vars(result).items()
            if name not in ("training", "history")
        ]
    )


def _print_every_token(result: Explanation) -> None:
    """For programs: each part that `--json` has."""
    rows = [
        (each.token, *(f"{part:+.3f}" for part in (each.direct, each.blanked, each.share)))
        for each in result.context
    ]
    heading = "context word", "direct (sums)", "hidden if blanked (does not sum)", "share"
    print_rows([heading, *rows])
    say(f"The shares add up to the score, with {result.baseline:+.3f} for an empty text.")


def _signed(names: Sequence[str], parts: Sequence[float]) -> list[tuple[str, str]]:
    """A row for each part, and one for their sum."""
    values = [*parts, sum(parts)]
    return [(name, f"{value:+.3f}") for name, value in zip(names, values, strict=True)]


def _relative(values: Sequence[float]) -> list[float]:
    largest = max(values) or 1
    return [value / largest for value in values]


def _source(source: Source, parts: Sequence[str]) -> str:
    if source == "contexts":
        return " (a rare word, estimated from its contexts)"
    return f" (composed from {', '.join(parts)})" if parts else ""


def _note_first_token(model: LanguageModel, word: str | None) -> None:
    if word is not None and len(tokens := model.predictor.tokens_of(word)) > 1:
        say(
            f"{word} takes {len(tokens)} tokens; this is about the first,"
            f" {model.tokenizer.label(tokens[0])}"
        )
