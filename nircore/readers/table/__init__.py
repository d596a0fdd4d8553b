"""Spectra from a grid of cells. One layout logic serves text files and Excel sheets."""
