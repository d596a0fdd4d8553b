"""The upload and its preview, as an analyst uses them."""

from tests.readers.writing import table, transposed, two_columns, write


def test_an_awkward_table_is_previewed_changed_and_used(app, tmp_path):
    rows = table(编号=list("pqrstu"), 类别=["当归"] * 3 + ["黄芪"] * 3, farm=list("xyzxyz"))
    rows[2][9] = "#N/A"
    app.open().upload(write(tmp_path / "药材.csv", transposed(rows), ";", "gbk"))
    app.see("6 spectra in columns").see("2 classes (当归 and 黄芪)").see("GB18030")
    app.choose("What should be done about the missing values?", "Drop those spectra")
    app.choose("Label", "farm (x, y…)").see("3 classes (x, y and z)")
    app.go("Explore").go("Data").see("5 spectra in columns")
    app.click("Use these spectra")
    assert "药材.csv" in app.dataset()
    assert "Use these spectra" not in app.text()


def test_a_folder_with_an_unreadable_file(app, tmp_path):
    for name in ("tea/a.csv", "tea/b.csv", "herb/c.csv", "herb/d.csv"):
        two_columns(tmp_path / "lots" / name)
    (tmp_path / "lots" / "tea" / "cut.0").write_bytes(b"\n\n\xfe\xfe")
    before = app.open().dataset()
    assert "Path" not in app.text()  # only the local owner may name one
    app.press("Folder").upload(tmp_path / "lots")
    app.see("tea/cut.0 cannot be used")
    assert app.dataset() == before
    app.click("Go on with the other 4 files").see("2 classes (herb and tea)").click("Use these spectra")
    assert "lots" in app.dataset()


def test_the_local_owner_names_a_path(app, server, tmp_path):
    path = write(tmp_path / "here.csv", table(label=list("aaabbb")))
    app.open(f"?token={server.token}").press("Path").fill("Path", path)
    app.see("6 spectra in rows").click("Discard")
    assert "6 spectra in rows" not in app.text()
    assert path.exists()
