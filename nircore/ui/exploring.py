"""The Explore page's views of the current dataset under a preprocessing chain."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import streamlit as st

from nircore import edits
from nircore.dataset import Dataset
from nircore.errors import count, listing
from nircore.figures import pca, spectra
from nircore.preview import CONFIDENCE, Components, Influence, Preview, Projection
from nircore.steps import Augmentation, Step
from nircore.ui import editing, text, widgets
from nircore.ui.cache import cached

T = TypeVar("T")
_PICK = "Click a point or drag a box to see those spectra."


def preview(data: Dataset, steps: tuple[Step, ...] = ()) -> Preview:
    """The dataset after these steps. Each stage is kept, so a new last step is all that runs."""
    key = data.fingerprint
    stage = cached(("preview", key), lambda: Preview.of(data))
    for length, step in enumerate(steps, 1):
        stage = cached(("preview", key, steps[:length]), partial(stage.then, step))
    return stage


@dataclass(frozen=True)
class Views:
    data: Dataset
    steps: tuple[Step, ...]
    augmentation: Augmentation

    def overview(self) -> None:
        before, after = preview(self.data), preview(self.data, self.steps)
        left, right = st.columns([4, 3])
        with left:
            single = (
                st.segmented_control(
                    "Show",
                    ["Class means", "Single spectra"],
                    default="Class means",
                    required=True,
                    size="small",
                    label_visibility="collapsed",
                    key="spectra view",
                    persist_state="session",
                )
                == "Single spectra"
            )
            draw, height = (spectra.lines if single else spectra.class_bands), 235 if self.steps else 485
            widgets.chart(
                draw(before.shown, self.data.classes, "Before" if self.steps else "", height),
                "Spectra as measured",
            )
            if self.steps:
                widgets.chart(
                    draw(after.shown, self.data.classes, "After", height), "Spectra after preprocessing"
                )
            text.caption(spectra.described(before.shown, len(self.data), single))
        with right:
            st.markdown(
                "**Similar spectra lie close together**",
                help="PCA scores: the two patterns in which the spectra differ most.",
            )
            model = self._components()
            figure = pca.scores(self.data, model, model.project(after.shown.spectra, after.rows), height=490)
            if made := self._augmented():
                pca.add_augmented(figure, model, made, self.data.classes)
            rows = widgets.picker(figure, "PCA scores")
            st.caption(_PICK)
        self._selected(rows)

    def components(self) -> None:
        model = self._components()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            colour = self._colour()
            solid = st.segmented_control("View", ["2-D", "3-D"], default="2-D", required=True) == "3-D"
            shown = [
                st.selectbox(
                    name, range(max(len(model.shares), 3)), place, lambda index: f"PC {index + 1}", width=110
                )
                for place, name in enumerate(["Across", "Up", "Depth"][: 2 + solid])
            ]
        left, right = st.columns([4, 3])
        with left:
            rows = widgets.picker(
                pca.scores(self.data, model, self._projection(), shown, colour, 450), "PCA scores by column"
            )
            text.caption(self._drawn() + ("Drag to turn the view." if solid else _PICK))
        with right:
            widgets.chart(pca.loadings(model, self.data.axis_unit, shown, 235), "PCA loadings")
            widgets.chart(pca.variance(model, 235), "Variance explained")
        self._selected(rows)

    def outliers(self) -> None:
        model = self._components()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            colour = self._colour()
            hint = "At first, enough to hold 95% of the variance."
            components = st.number_input(
                "Components", 1, len(model.shares), model.enough(), help=hint, width=170
            )
        found = Influence.of(model, self._projection(), components)
        rows = widgets.picker(pca.influence(self.data, found, colour, 400), "T² against Q")
        order = np.argsort(-found.excess)[: int((found.excess > 1).sum())]
        names = f", furthest first: {listing(self.data.samples[found.rows[order]])}" if len(order) else ""
        text.caption(
            f"{count(len(order), 'spectrum is', 'spectra are')} past a limit{names}. "
            f"About {1 - CONFIDENCE:.0%} of sound spectra pass each limit by chance, so exclude one "
            "only for a fault in its measurement: dropping hard samples "
            f"flatters the result. {self._drawn()}{_PICK}"
        )
        self._selected(rows)

    def augmented(self) -> None:
        measured, made = preview(self.data, self.steps).shown, self._augmented()
        if made is None:
            idle = "The classes are already of equal size, so nothing is added."
            text.info(
                idle
                if self.augmentation.methods and measured.classes
                else "Switch on an augmentation, on the left, to see what it makes from labelled spectra."
            )
            return
        name = st.selectbox("Class", made.classes, width=260)
        widgets.chart(spectra.with_augmented(measured, made, name, self._y_title(), 430), "Augmented spectra")
        y = self.data.y[self.data.y >= 0]
        text.caption(
            f"Up to ten of each are drawn. {len(y):,} spectra would become "
            f"{round(len(y) * self.augmentation.growth(y)):,}. "
            "Only training spectra are augmented, and no augmented spectrum is ever scored."
        )

    def _cached(self, name: str, compute: Callable[[], T], *settings: object) -> T:
        return cached((name, self.data.fingerprint, self.steps, *settings), compute)

    def _components(self) -> Components:
        return self._cached("components", lambda: Components.of(preview(self.data, self.steps).shown))

    def _projection(self) -> Projection:
        with st.spinner("Placing every spectrum"):
            return self._cached(
                "projection",
                lambda: self._components().project_all(self.data, preview(self.data, self.steps)),
            )

    def _augmented(self) -> Dataset | None:
        return self._cached(
            "augmented",
            lambda: preview(self.data, self.steps).augmented(self.augmentation),
            self.augmentation,
        )

    def _colour(self) -> str:
        names = sorted(edits.columns(self.data), key=lambda name: name != "label")
        return st.selectbox(
            "Colour by", names, width=200, key=f"colour {self.data.fingerprint}", persist_state="session"
        )

    def _drawn(self) -> str:
        many = len(self.data) > pca.MAX_MARKERS
        return (
            f"The most extreme of all {len(self.data):,} spectra are drawn, with a sample of the rest. "
            * many
        )

    def _y_title(self) -> str:
        return "After preprocessing" if self.steps else ""

    def _selected(self, rows: list[int]) -> None:
        if not rows:
            return
        after, picked = preview(self.data, self.steps), self.data.take(np.array(rows))
        picked = picked.changed(
            spectra=after.chain.apply(picked.spectra, picked.samples), axis=after.shown.axis
        )
        with st.container(border=True):
            editing.selection(picked, after.shown, self._y_title())
