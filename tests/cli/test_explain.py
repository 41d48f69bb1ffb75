import pytest

TEXT = "Now the hen is by the king. The cat is"


def test_both_tables_add_up_to_the_score(cli, remembering, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    expected = remembering.explain(TEXT, "king")
    tables = cli("explain", TEXT, "--word", "king", "--model", remembering.path).out.split("\n\n")
    by_path, by_word = ([row.rsplit(maxsplit=1) for row in table.splitlines()] for table in tables)
    for *parts, total in (by_path, by_word):
        assert total == ["score of king", f"{expected.logit:+.3f}"]
        assert sum(float(value) for _, value in parts) == pytest.approx(float(total[1]))
    # A word that comes twice is remembered at its latest place only, and the window has the rest.
    names = [name for name, _ in by_word[:-1]]
    assert names[:3] == ["(an empty text)", "Now", "hen"] and names[-1] == "is"
    assert float(by_word[-2][1]) == pytest.approx(expected.context[-1].share, abs=0.001)
