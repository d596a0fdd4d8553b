"""Writes small model files of the current format, from simulated spectra, with their expected verdicts.

Run `python -m tests.formats.make` before a format's first release. Never change a released format's folder:
it stands for the files that users hold.
"""

from pathlib import Path

import numpy as np

from nircore import archive, read
from nircore.evaluation.training import Training
from nircore.readers.plain import write_table
from nircore.recipe import Recipe, named
from tests.support import simulated

RECIPES = {
    **{name: named(name) for name in ("auto", "plsda", "svm", "lssvm", "lda", "knn", "simca", "honey-svm")},
    "forest": named("forest").with_settings({"trees": 10}),
    "cnn": named("imaging-cnn").with_settings({"epochs": 30, "width": 4}),
    "steps": Recipe.parse(
        {
            "steps": [
                {"method": "crop", "start": 1050},
                "absorbance",
                "emsc",
                {"method": "savgol", "derivative": 1, "window": 5},
                {"method": "bands", "count": 12},
            ],
            "classifier": "plsda",
        }
    ),
}


def make(folder):
    folder.mkdir(exist_ok=True)
    data, lots = simulated((8, 8, 8), points=24), simulated((2, 2, 2, 2), points=24, seed=1)
    write_table(lots.changed(spectra=np.round(lots.spectra, 4), labels=None), folder / "lots.csv")
    for name, recipe in RECIPES.items():
        model = Training(recipe=recipe).run_here(data).model
        model.save(folder / f"{name}.nircore")
        model.predict(read(folder / "lots.csv")).to_csv(
            folder / f"{name}.expected.csv", index=False, float_format="%.6g"
        )


if __name__ == "__main__":
    make(Path(__file__).parent / str(archive.FORMAT))
