"""Find the objects in hyperspectral images, label them, and map a model's verdicts on them."""

import streamlit as st

from nircore.errors import count
from nircore.ui import (
    app,
    images_dataset,
    images_library,
    images_map,
    images_objects,
    images_sources,
    text,
    widgets,
)

scans, faults = images_library.scans()
with st.container(horizontal=True, vertical_alignment="center"):
    scan = images_sources.pick(scans)
    images_sources.details(scan)
    with app.guard():
        images_sources.add()
for fault in faults:
    text.warning(fault)
if not scan.cube.calibration.y_unit:
    text.warning(scan.cube.calibration.notes[0])

steps = ["1 · Find objects", "2 · Build a dataset", "3 · Map the classes"]
finding, building, mapping = st.tabs(steps, key="images tab", on_change="rerun")
simulated = ":orange-badge[simulated] " * scan.cube.file.simulated

if finding.open:
    controls, picture, aside = finding.columns([1, 2.1, 1.1])
    with controls, st.container(border=True):
        images_objects.controls(scan, scans)
    objects, about = images_objects.found(scan)
    with picture:
        with st.container(horizontal=True, vertical_alignment="center"):
            found = count(len(objects) - len(objects.dropped) if objects else 0, "object")
            st.markdown(f"{simulated}**{found}**", width="stretch")
            view = st.segmented_control(
                "View", ["Colour", "Band"], default="Colour", required=True, label_visibility="collapsed"
            )
        if not objects:
            text.warning(about)
        shown = images_objects.picture(scan, objects, in_colour=view == "Colour")
        text.caption(f"{shown} {about}" if objects else shown)
    with aside, st.card("Pixel spectrum", height="content"):
        images_objects.spectrum(scan, objects)
    if objects:
        with aside, st.container(border=True):
            images_objects.selection(scan, objects)

if building.open:
    labels, spectra = building.columns([2, 3])
    with labels, st.card("Images", height="content"):
        images_dataset.labelling(scans)
    with spectra:
        data, suggested = images_dataset.gather(scans)
        with st.card("Mean spectra of the objects", caption=images_dataset.summary(data), height="content"):
            images_dataset.actions(images_dataset.preview(data, suggested))
    with labels:
        images_dataset.advice(data)

if mapping.open:
    controls, picture, aside = mapping.columns([1, 2.1, 1.1])
    with controls, st.container(border=True):
        model, cautions = images_map.model(scan, scans)
        patch = images_map.detail()
    if model:
        with picture:
            result = images_map.judged(scan, model, patch)
            drawn = images_map.picture(scan, result)
            text.caption("\n".join(cautions))
        with aside, st.card("Verdicts", height="content"):
            images_map.downloads(scan, result, drawn, images_map.counts(result, patch), patch)
        with mapping.expander("Every object"):
            widgets.table(result.objects)
            text.caption("\n".join(result.notes))
