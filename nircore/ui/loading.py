"""The Data page's ways to a dataset: an upload, a demo, or an earlier upload."""

import time

import streamlit as st

from nircore.dataset import Dataset
from nircore.demos import DEMOS
from nircore.errors import NircoreError, count
from nircore.ui import session, text
from nircore.ui.importer import importer
from nircore.workspace.store import Stored

_WAITING = "dataset without two classes"


def upload() -> None:
    data = importer("data", session.workspace().folder("uploads") / "data", local=session.is_local())
    if data is not None:
        st.session_state[_WAITING] = data
    if _WAITING in st.session_state:
        _accept(st.session_state[_WAITING])


def _accept(data: Dataset) -> None:
    """A dataset that no classifier can learn from replaces the current one only if the user insists."""
    try:
        data.require_classes()
    except NircoreError as error:
        text.error(str(error))
        with st.container(horizontal=True):
            insists = st.button("Load it anyway")
            st.button("Discard it", on_click=st.session_state.pop, args=(_WAITING, None))
        if not insists:
            return
    del st.session_state[_WAITING]
    session.use(data)
    st.rerun()


def demos() -> None:
    current = session.source_key()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Or try a demo&nbsp;", width="content")
        for name, demo in DEMOS.items():
            key = session.DEMO + name
            icon = ":material/check:" if key == current else None
            if st.button(demo.title, help=demo.about, icon=icon, size="small", key=key):
                session.choose(key)
                st.rerun()
        st.space("stretch")
        _earlier(current)


def _earlier(current: str) -> None:
    stored = session.workspace().datasets()
    if not stored:
        return
    with st.popover(f"Your datasets ({len(stored)})", icon=":material/history:", size="small"):
        entries = {entry.key: entry for entry in stored}
        key = st.selectbox("Dataset", entries, format_func=lambda key: _described(entries[key]), width=420)
        with st.container(horizontal=True):
            if st.button("Open", type="primary", disabled=key == current):
                session.choose(key)
                st.rerun()
            if st.button("Delete…"):
                _delete(key, entries[key].name)


def _described(entry: Stored) -> str:
    added = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.added))
    return f"{entry.name} · {count(entry.n_spectra, 'spectrum', 'spectra')} · {added}"


@st.dialog("Delete this dataset?")
def _delete(key: str, name: str) -> None:
    st.markdown(f"**{text.plain(name)}** and its edits will be deleted. Saved models are kept.")
    if st.button("Delete", type="primary"):
        session.remove(key)
        st.rerun()
