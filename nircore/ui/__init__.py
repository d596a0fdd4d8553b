"""The dashboard's shared parts. Only this package, the pages and app.py import Streamlit."""
