"""Tab-separated output, which programs parse and spreadsheets open."""

import pytest


def rows(outcome):
    return [row.split("\t") for row in outcome.out.split("\n\n")[-1].splitlines()]


def test_even_a_tiny_probability_is_a_percentage(cli, tiny):
    phrase = "goat goat goat goat goat"
    expected = tiny.predict("The cat", 0, [phrase]).words[0].probability
    *_, (_, figure) = rows(cli("predict", "The cat", "--word", phrase, "--model", tiny.path))
    assert expected < 1e-6
    assert float(figure.removesuffix("%")) / 100 == pytest.approx(expected, rel=0.05, abs=0)


@pytest.mark.parametrize("formula", ["=1+1", " @cat", '"=1+1"', "+cat", "-1"])
def test_no_label_runs_in_a_spreadsheet(cli, tiny, formula):
    model = "--model", tiny.path
    table = rows(cli("predict", "The well", "--top", 1000, f"--word={formula}", *model))
    assert table[-1][0].startswith(f"'{formula.strip()} (rank")
    table += rows(cli("explain", *model, "--", formula)) + rows(
        cli("counts", *model, "--", formula)
    )
    assert not [label for label, *_ in table if label.startswith(tuple("=+-@"))]


def test_explain_has_a_row_for_each_token_under_a_header(cli, tiny):
    header, *table = rows(cli("explain", "The cat", "--word", "is", "--model", tiny.path))
    assert header[:2] == ["context word", "direct (sums)"] and header[-1] == "share"
    assert [(token, *map(float, figures)) for token, *figures in table] == [
        (each.token, *(round(part, 3) for part in (each.direct, each.blanked, each.share)))
        for each in tiny.explain("The cat", "is").context
    ]
