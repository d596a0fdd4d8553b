"""Model files and workspaces of every released format still open, and give what they gave."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import nircore
from nircore.workspace import Workspace
from tests.formats.make import scores

FILES = sorted(Path(__file__).parent.glob("*/*.nircore"))


def test_the_first_format_is_kept():
    assert sum(path.parent.name == "1" for path in FILES) >= 10


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_an_old_model_gives_its_old_verdicts(path):
    model = nircore.load(path)
    expected = pd.read_csv(path.with_suffix(".expected.csv"), keep_default_na=False, dtype={"label": str})
    found = model.predict(nircore.read(path.parent / "lots.csv"))
    pd.testing.assert_frame_equal(found[expected.columns], expected, check_dtype=False, rtol=1e-3)
    assert model.card.simulated and model.card.figures.passed.specimens == 24


@pytest.mark.parametrize("expected", sorted(Path(__file__).parent.glob("*/workspace.expected.json")))
def test_an_old_workspace_opens_whole(expected, tmp_path):
    root = shutil.copytree(expected.with_name("workspace"), tmp_path / "workspace")
    assert scores(Workspace(root)) == json.loads(expected.read_text())
