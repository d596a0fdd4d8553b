"""A model and new lots made from simulated spectra, for a user who has no model yet."""

from functools import cache

import numpy as np

from nircore import demos
from nircore.dataset import Dataset
from nircore.model.model import Model
from nircore.recipe import named

_LOTS_PER_CLASS = 4


@cache
def example() -> tuple[Model, Dataset]:
    """The model never learns the first class, and one of the lots carries a wrong label."""
    data = demos.load("honey")
    firsts = [np.flatnonzero(data.y == code)[:_LOTS_PER_CLASS] for code in range(len(data.classes))]
    new = np.isin(data.specimens, data.specimens[np.concatenate(firsts)])
    lots = data.take(np.random.default_rng(0).permutation(np.flatnonzero(new)))
    labels = np.array(data.classes)[lots.y]
    labels[lots.specimens == lots.specimens[lots.y == 1][0]] = data.classes[2]
    names = np.char.mod("lot %02d", np.arange(1, len(lots) + 1))
    lots = lots.changed(name="Example lots", labels=labels, samples=names, groups=names, notes=())
    return Model.fit(named("auto"), data.take(~new & (data.y > 0))), lots
