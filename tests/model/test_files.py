"""Saving and opening models, whose files cannot be trusted."""

import io
import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nircore
from nircore import archive
from nircore.errors import NircoreError
from nircore.model import Model, load_file
from nircore.recipe import NAMED, named
from tests.support import simulated

DATA, LOTS = simulated((6, 6, 6), points=300), simulated((2, 2, 2), points=300, seed=1)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "lots.nircore"
    Model.fit(named("plsda"), DATA).save(path)
    return path


def opened(content):
    return load_file(io.BytesIO(content), "lots.nircore")


def altered(path, change):
    state, file = archive.read(path, "model"), io.BytesIO()
    change(state)
    archive.dump(file, "model", state)
    return file.getvalue()


@pytest.mark.parametrize("name", NAMED)
def test_every_recipe_predicts_the_same_after_saving(name, tmp_path):
    model = Model.fit(named(name).with_settings({"epochs": 1, "width": 4, "trees": 10}), DATA)
    model.save(tmp_path / "当归.nircore")
    again = nircore.load(tmp_path / "当归.nircore")
    pd.testing.assert_frame_equal(again.predict(LOTS), model.predict(LOTS), check_exact=True)
    assert (again.card, again.recipe) == (model.card, model.recipe)
    assert again.card.fingerprint == DATA.fingerprint


def test_a_model_without_a_network_needs_neither_torch_nor_scikit_learn(tmp_path):
    for name in ("auto", "svm", "simca", "drug-elm"):
        Model.fit(named(name), DATA).save(tmp_path / f"{name}.nircore")
    script = (
        "import sys, pathlib, nircore\n"
        "for path in pathlib.Path(sys.argv[1]).glob('*.nircore'):\n"
        "    model = nircore.load(path)\n"
        "    print(model.predict(nircore.Dataset.of([model.axis], model.axis))['status'][0])\n"
        "print({'torch', 'sklearn'} & set(sys.modules))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True
    )
    assert printed.stdout.split() == ["unknown"] * 4 + ["set()"]


def test_it_says_when_it_holds_training_spectra():
    assert Model.fit(named("knn"), DATA).holds_spectra
    assert not Model.fit(named("plsda"), DATA).holds_spectra
    assert Model.fit(named("plsda"), simulated((6, 6, 1))).holds_spectra


def test_a_failed_save_leaves_the_old_file(saved, tmp_path, monkeypatch):
    path = tmp_path / "old.nircore"
    path.write_bytes(saved.read_bytes())
    model = nircore.load(path)

    def full(*arguments, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np.lib.format, "write_array", full)
    with pytest.raises(OSError, match="No space"):
        model.save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [saved.read_bytes()]


def test_foreign_missing_and_newer_files_are_refused_with_the_cause(saved, tmp_path):
    dataset, newer = io.BytesIO(), io.BytesIO()
    archive.dump(dataset, "dataset", DATA.to_state())
    with zipfile.ZipFile(newer, "w") as bundle:
        bundle.writestr("manifest.json", json.dumps({"nircore": "model", "format": archive.FORMAT + 1}))
    causes = {
        b"": "not a nircore model",
        pickle.dumps({"a": 1}): "not a nircore model",
        dataset.getvalue(): "not a nircore model",
        saved.read_bytes()[:-100]: "damaged or cut short",
        newer.getvalue(): "newer nircore",
    }
    for content, cause in causes.items():
        with pytest.raises(NircoreError, match=f"lots.nircore .*{cause}"):
            opened(content)
    with pytest.raises(NircoreError, match=r"absent\.nircore"):
        nircore.load(tmp_path / "absent.nircore")


def test_an_array_of_objects_is_never_unpickled(saved):
    file = io.BytesIO()
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
        with new.open(old.namelist()[0], "w") as member:
            np.save(member, np.array([{"a": 1}], dtype=object))
    with pytest.raises(NircoreError, match="allow_pickle"):
        opened(file.getvalue())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: s.pop("limits"), "lacks 'limits'"),
        (lambda s: s["pipeline"]["classes"].pop(), "fault in its classes"),
        (lambda s: s["pipeline"].update(axis=s["pipeline"]["axis"][::-1]), "fault in its axis"),
        (lambda s: s["limits"].update(values=-s["limits"]["values"]), "fault in its limits"),
        (lambda s: s["limits"].update(values=2 * s["limits"]["values"]), "no longer gives the answers"),
        (lambda s: s["pipeline"]["calibrator"].update(slope=float("nan")), "no longer gives the answers"),
        (
            lambda s: s["pipeline"]["recipe"]["classifier"].update(method="future"),
            "no classifier called 'future'",
        ),
        (lambda s: s["pipeline"].update(state={}), "do not fit together"),
        (lambda s: s["card"].update(spectra="many"), "spectra = 'many'"),
    ],
)
def test_an_inconsistent_file_is_refused_with_the_cause(saved, change, cause):
    with pytest.raises(NircoreError, match=f"lots.nircore .*{cause}"):
        opened(altered(saved, change))


@given(choices=st.data())
def test_any_part_replaced_is_refused_or_harmless(saved, choices):
    def change(state):
        holder, key = state, choices.draw(st.sampled_from(sorted(state)))
        while isinstance(part := holder[key], dict | list) and part and choices.draw(st.integers(0, 3)):
            holder, key = (
                part,
                choices.draw(st.sampled_from(sorted(part) if isinstance(part, dict) else range(len(part)))),
            )
        holder[key] = choices.draw(st.sampled_from([None, -1, [], {}, np.zeros((2, 2)), np.array(["a"])]))

    try:
        model = opened(altered(saved, change))
    except NircoreError:
        return
    assert model.predict(LOTS)["label"].tolist() == nircore.load(saved).predict(LOTS)["label"].tolist()
    assert model.facts()["Recipe"].endswith("PLS-DA")


@given(place=st.floats(0, 1, exclude_max=True))
def test_a_changed_byte_is_refused_or_harmless(saved, place):
    content = bytearray(saved.read_bytes())
    content[int(place * len(content))] ^= 0x55
    try:
        model = opened(bytes(content))
    except NircoreError:
        return
    assert np.array_equal(model.probe(), nircore.load(saved).probe())
