"""`nircore train`, `predict` and `report`, and the reports' text."""

import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import nircore
from nircore.cli import main
from nircore.readers.plain import write_table
from nircore.recipe import named
from nircore.report import Reporting, validation_report
from tests.support import simulated

NAMES = np.array(["当归", "=1+1", "</script><img src=x>"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text, self.charts = set(), [], "", html.count('<div class="chart"')
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data * (self.cdata_elem is None)


def run(*arguments):
    with pytest.raises(SystemExit) as ending:
        main([*map(str, arguments)])
    return ending.value.code


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, data in {"lots": simulated(scans=2), "today": simulated((2, 2, 2), seed=1)}.items():
        write_table(data.changed(labels=NAMES[data.y]), tmp_path / f"{name}.csv")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_train_then_predict(folder, capsys):
    assert (
        run("train", "lots.csv", "--recipe", "knn", "--set", "neighbours=3", "-o", "m.nircore", "--jobs", 1)
        == 0
    )
    printed = capsys.readouterr()
    assert "of genuine spectra pass" in printed.out and "contains training spectra" in printed.err
    model = nircore.load("m.nircore")
    assert model.recipe.classifier.neighbours == 3

    assert run("predict", "m.nircore", "today.csv", "-o", "out.csv", "--report", "out.html") == 0
    table, expected = pd.read_csv("out.csv"), model.predict(nircore.read("today.csv"))
    assert (folder / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert table["nearest"].tolist() == np.repeat(["当归", "'=1+1", NAMES[2]], 2).tolist()
    assert np.allclose(table["distance"], expected["distance"]) and table["status"].equals(expected["status"])
    page = Page((folder / "out.html").read_text("utf-8"))
    assert (
        "External validation" in page.text and model.card.fingerprint in page.text and NAMES[2] in page.text
    )
    assert page.links == []

    capsys.readouterr()
    assert run("predict", "m.nircore", "today.csv") == 0
    assert len(capsys.readouterr().out.splitlines()) == 7


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["predict", "lots.csv", "today.csv", "-o", "out.csv"], "lots.csv is not a nircore model file"),
        (["train", "lots.csv", "-o", "."], "is a folder"),
        (["report", "lots.csv", "--recipe", "best", "-o", "out.csv"], "no recipe called 'best'"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(folder, capsys, arguments, cause):
    assert run(*arguments) == 2
    assert cause in capsys.readouterr().err
    assert not (folder / "out.csv").exists()


def test_a_comparison_report_leads_with_the_corrected_figure(folder):
    assert (
        run("report", "lots.csv", "--recipe", "lda", "--recipe", "plsda", "-o", "out.html", "--jobs", 1) == 0
    )
    page = Page((folder / "out.html").read_text("utf-8"))
    assert page.text.index("corrected for picking the best") < page.text.index("Leaderboard")
    assert "flatters" in page.text and "Important bands" in page.text


def test_a_validation_report_is_complete_and_keeps_text_as_text():
    data = simulated()
    data = data.changed(labels=NAMES[data.y]).take(np.arange(1, 36), "Excluded <b>row 1</b>")
    page = Page(validation_report(Reporting(recipe=named("simca")).run_here(data)))
    order = [
        "Simulated spectra",
        "Genuine lots pass",
        "Strangers are caught",
        "95% interval",
        "Important bands",
        data.fingerprint,
        "Excluded <b>row 1</b>",
        "doi:10.1002/cem.3556",
        f"nircore {nircore.__version__}",
        "Seed",
        "no claim of compliance",
    ]
    assert re.search(".*".join(map(re.escape, order)), page.text, re.DOTALL)
    assert page.links == [] and not page.tags & {"img", "b"} and page.charts == 7
