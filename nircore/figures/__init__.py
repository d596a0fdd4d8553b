"""Plotly figures. Nothing here imports Streamlit, so pages and reports share them."""
