"""A script for an interpreter that has nirs4all: prints the CPU seconds of one search on an .npz of x, y.

nirs4all is AGPL or CeCILL, so it is timed from an environment of its own and is never a dependency.
Its 68 pipelines are 6 preprocessings × 11 classifiers, and AOM-PLS-DA on raw and SNV spectra.
"""

import sys
import time

import numpy as np


def pipelines() -> list[list[object]]:
    from nirs4all.operators import models, transforms
    from sklearn.model_selection import StratifiedKFold
    from sklearn.svm import SVC

    snv, msc = transforms.StandardNormalVariate(), transforms.MultiplicativeScatterCorrection(scale=False)
    first, second = (transforms.SavitzkyGolay(15, 2, deriv=order) for order in (1, 2))
    classifiers = [
        *(models.PLSDA(n_components=count) for count in (2, 5, 10, 15, 20)),
        *(SVC(kernel="linear", C=cost) for cost in (0.01, 1, 100)),
        *(SVC(kernel="rbf", C=cost) for cost in (1, 10, 1000)),
    ]
    grid = [(steps, classifiers) for steps in ([], [snv], [msc], [first], [second], [snv, first])]
    grid += [(steps, [models.AOMPLSClassifier()]) for steps in ([], [snv])]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    own_folds = {"train_params": {"use_pipeline_folds_for_aom": False}}  # AOM-PLS-DA fails on handed ones
    return [[*steps, folds, {"model": model, **own_folds}] for steps, choices in grid for model in choices]


def main(path: str) -> None:
    import nirs4all

    data, search = np.load(path), pipelines()
    dataset = data["x"], data["y"], {"train": len(data["y"])}
    options = {"engine": "legacy", "verbose": 0, "save_artifacts": False, "save_charts": False}
    nirs4all.run(search[:1], dataset, **options)  # so that its late imports are not timed
    start = time.process_time()
    nirs4all.run(search, dataset, **options)
    print(time.process_time() - start)


if __name__ == "__main__":
    main(sys.argv[1])
