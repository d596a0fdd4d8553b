"""One result on a page: its headline, and tabs with its figures."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from nircore.arrays import State
from nircore.errors import count
from nircore.evaluation import summary
from nircore.evaluation.evaluate import Evaluation
from nircore.evaluation.result import Result
from nircore.evaluation.summary import percent
from nircore.figures import results as figures
from nircore.figures import spectra
from nircore.recipe import Recipe
from nircore.ui import jobs, text, training, widgets
from nircore.workspace.runs import Run

SHARE = st.column_config.NumberColumn(format="percent", step=0.001)
DECIMAL = st.column_config.NumberColumn(format="%.3f")
_MEANINGS = {
    "Sensitivity": "The share of this class that is recognised.",
    "Specificity": "The share of the other classes that is not mistaken for this one.",
    "Precision": "The share of the spectra called this class that really are.",
    "F1": "Sensitivity and precision in one figure; 1 is perfect.",
    "AUC": "The area under the ROC curve; 0.5 is guessing and 1 is perfect.",
}


def headline(result: Result) -> None:
    tiles = (
        ("Balanced accuracy", percent(result.balanced_accuracy), f"95% interval {summary.span(result.interval)}",
         "The share recognised in each class, averaged so that small classes count as much as large ones."),
        ("Tested on", count(result.n_specimens, "specimen"), f"Guessing would score {percent(result.chance)}",
         "Specimens that the classifier had not seen. Repeat scans of a specimen count once."),
        ("Accuracy", percent(result.confusion.accuracy), f"Kappa {result.confusion.kappa:.3f}",
         "The share of all spectra classed rightly. Kappa is the same beyond chance: 0 is guessing, 1 is perfect."),
    )  # fmt: skip
    for column, (label, value, detail, meaning) in zip(st.columns(3), tiles, strict=True):
        column.metric(label, value, detail, delta_color="off", delta_arrow="off", help=meaning, border=True)
    grade = summary.grade(result)
    {"none": text.error, "weak": text.warning, "fair": text.info, "strong": text.success}[grade.level](
        grade.text
    )
    for caution in summary.cautions(result):
        text.warning(caution)


def tabs(views: Mapping[str, Callable[[], None]], key: str) -> None:
    """Only the open tab is worked out."""
    for tab, view in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                view()


def views(result: Result) -> dict[str, Callable[[], None]]:
    found = {"Confusion matrix": _overview, "Mistakes": _mistakes, "ROC curves": _roc, "Training": _fits}
    return {title: lambda view=view: view(result) for title, view in found.items()}  # type: ignore[misc]


def curves(histories: Mapping[str, Sequence[State]], key: str) -> None:
    for column, measure in zip(st.columns(2), ("loss", "accuracy"), strict=True):
        with column:
            widgets.chart(
                figures.training_curves(histories, measure), f"training {measure}", key=f"{key}-{measure}"
            )
    text.caption(
        "Solid: the rows being learnt. Dotted: training rows kept aside to stop and calibrate the network."
    )


def live_curves(run: Run[Any]) -> None:
    fits = {f"Fit {getattr(task, 'index', 0) + 1}": live.records.copy() for task, live in run.live.items()}
    histories = {name: [record for record in records if "epoch" in record] for name, records in fits.items()}
    if hasattr(run.job.recipe.classifier, "epochs"):
        curves(histories, "live")


def _overview(result: Result) -> None:
    left, right = st.columns([2, 3]) if len(result.shown) <= 6 else (st.container(), st.container())
    with left:
        shares = st.session_state.get("shares", False)
        widgets.chart(figures.confusion(result, shares), "confusion matrix")
        st.toggle("Show as shares of each class", key="shares")
    with right:
        columns = {
            name: (DECIMAL if name in ("F1", "AUC") else SHARE) | {"help": meaning}
            for name, meaning in _MEANINGS.items()
        }
        widgets.table(pd.DataFrame(summary.per_class(result)), "per class", column_config=columns)
        if len(result.by_repeat) > 1:
            text.caption(f"The matrix adds up all {len(result.by_repeat)} repeats.")


def _mistakes(result: Result) -> None:
    rows = pd.DataFrame(summary.predictions(result))
    if not len(result.mistakes):
        text.success("No held-out spectrum was misclassified.")
    else:
        left, right = st.columns(2)
        with left:
            options = {"on_select": "rerun", "column_config": {"Probability": SHARE}, "height": 320}
            event = widgets.table(rows.iloc[result.mistakes], key=f"mistakes-{id(result)}", **options)
            text.caption(
                "Tick rows to see their spectra. The five most confident mistakes are shown at first."
            )
        with right:
            picked = np.unique(result.rows[result.mistakes[event.selection.rows or slice(5)]])
            widgets.chart(spectra.chosen(result.data.take(picked), result.data), "misclassified spectra")
    widgets.chart(figures.true_against_predicted(result), "true against predicted")
    widgets.downloads(rows, "held-out predictions")


def _roc(result: Result) -> None:
    widgets.chart(figures.roc(result), "ROC curves")
    text.caption(
        "Each class against the rest, as its threshold moves. The nearer the top left corner, the better."
    )


def _fits(result: Result) -> None:
    """How the fits went, and what the first of them chose."""
    details = result.details[0]
    text.caption(
        f"One fit took {result.fit_seconds:.2g} s, and predicting one spectrum {1000 * result.predict_seconds:.2g} ms. "
        f"Accuracy on the training rows was {percent(result.training_accuracy)}; only held-out rows are evidence."
    )
    if "summary" in details:
        st.markdown(text.plain(f"First of {count(len(result.folds), 'fit')}: {details['summary']}"))
    if result.histories:
        curves({f"Fit {i}": history for i, history in enumerate(result.histories[:10], 1)}, "curves")
    if "surface" in details:
        widgets.chart(figures.surface(details["surface"]), "grid search")
    if "simple_recipe" in details:
        _auto_choices(result, details)


def _auto_choices(result: Result, details: State) -> None:
    simple = Recipe.parse(result.recipe.to_json() | details["simple_recipe"] | {"ranker": None})
    job = Evaluation(recipe=simple, validation=result.validation)
    text.caption(f"If you must file a simple method, its best single member is: {simple.describe()}.")
    if st.button("Train the simple method", icon=":material/swap_horiz:"):
        training.adopt(job)
        jobs.run_for(job).start()
        st.rerun()
