"""Cubes for tests, written without the package's own writer. Arrays are (lines, columns, bands)."""

import numpy as np

from nircore import imaging

CODES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "u2": 12, "u4": 13, "i8": 14, "u8": 15}
ORDERS = {"bil": (0, 2, 1), "bip": (0, 1, 2), "bsq": (2, 0, 1)}
BANDS = 12
AXIS = 1000 + 50.0 * np.arange(BANDS)


def save(header, values, interleave="bil", dtype="<u2", suffix=".raw", **fields):
    """Fields are given with _ for a space; None leaves one out."""
    header.parent.mkdir(parents=True, exist_ok=True)
    lines, columns, bands = values.shape
    values = values if dtype[1] == "f" else np.rint(values)
    padding = bytes(fields.get("header_offset") or 0)
    header.with_suffix(suffix).write_bytes(
        padding + values.transpose(ORDERS[interleave]).astype(dtype).tobytes()
    )
    usual = {
        "samples": columns,
        "lines": lines,
        "bands": bands,
        "interleave": interleave,
        "data_type": CODES[dtype[1:]],
        "byte_order": int(dtype[0] == ">"),
        "wavelength_units": "Nanometers",
        "wavelength": listed(1000 + 50.0 * np.arange(bands)),
    }
    entries = (
        f"{key.replace('_', ' ')} = {value}" for key, value in (usual | fields).items() if value is not None
    )
    header.write_text("\n".join(["ENVI", *entries, ""]), encoding="utf-8")
    return header


def listed(values):
    return "{" + ", ".join(map(str, values)) + "}"


def disc(line, column, radius, shape=(60, 80)):
    down, across = np.indices(shape)
    return np.hypot(down - line, across - column) <= radius


def painted(*shapes, stage=0.05, noise=0.003):
    """Reflectance with each (mask, spectrum or level) painted on the stage."""
    values = np.full((*shapes[0][0].shape, BANDS), stage)
    for mask, spectrum in shapes:
        values[mask] = spectrum
    return values + np.random.default_rng(0).normal(0, noise, values.shape)


def counts(reflectance):
    """Raw, white and dark counts under a lamp that is uneven along the slit and the spectrum."""
    _, columns, bands = reflectance.shape
    light = np.outer(np.linspace(0.5, 1, columns), np.linspace(3000, 1500, bands))
    dark = 100 + np.arange(columns)[:, None] % 7 + 0 * light
    return dark + light * reflectance, np.stack([dark + light] * 3), np.stack([dark] * 5)


def capture(folder, raw, white, dark, name="tray", **options):
    save(folder / f"WHITEREF_{name}.hdr", white, **options)
    save(folder / f"DARKREF_{name}.hdr", dark, **options)
    return save(folder / f"{name}.hdr", raw, **options)


def opened(header, **references):
    return imaging.Cube(imaging.find([header], **references)[0])


def reflectance_cube(folder, values, name="tray", **fields):
    return opened(save(folder / f"{name}.hdr", values, dtype="<f4", **fields))
