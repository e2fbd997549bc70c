"""What `pgm-widgets site` refuses, replaces and packs. A browser test opens what it builds."""

import json
import zipfile
from importlib import metadata

import pytest

from pgm_widgets import cli, course_site


@pytest.fixture
def builder(monkeypatch):
    """In place of JupyterLite, which takes seconds: the site is just what it would be given."""
    monkeypatch.setattr(course_site, "BUILDERS", ())
    monkeypatch.setattr(course_site, "_run_builder", lambda source, is_offline: source)


def test_only_an_earlier_site_is_replaced(builder, tmp_path, capsys):
    site = ["site", str(tmp_path)]
    (tmp_path / "marks.csv").touch()
    assert cli.main(site) == 1
    assert "marks.csv" in capsys.readouterr().err
    (tmp_path / "marks.csv").unlink()
    assert cli.main(site) == 0
    (tmp_path / "files" / "mine.ipynb").write_text("mine")
    (tmp_path / "slides").mkdir()
    tour = tmp_path / "files" / "00_tour.ipynb"
    tour.write_text("edited")
    assert cli.main(site) == 1
    assert "files/00_tour.ipynb" in capsys.readouterr().err
    assert tour.read_text() == "edited"
    tour.unlink()
    assert cli.main(site) == 0
    assert (tmp_path / "files" / "mine.ipynb").read_text() == "mine"
    assert (tmp_path / "slides").is_dir()

    cells = json.loads((tmp_path / "files" / "00_tour.ipynb").read_bytes())["cells"]
    assert sum("%pip install" in "".join(cell["source"]) for cell in cells) == 1
    wheels = {path.name.split("-")[0]: path for path in (tmp_path / "pypi").iterdir()}
    with zipfile.ZipFile(wheels["pgm_widgets"]) as wheel:
        assert "pgm_widgets/static/editor.js" in wheel.namelist()
    assert any(
        line.startswith("pandas")
        for line in next(metadata.distributions(path=[str(wheels["pgm_widgets"])])).requires
    )


@pytest.mark.parametrize("mark", ["{}", "", '["index.html"]'])
def test_a_file_that_the_mark_does_not_list_is_not_overwritten(builder, tmp_path, capsys, mark):
    (tmp_path / course_site.MARK).write_text(mark)
    (tmp_path / ".nojekyll").write_text("mine")
    assert cli.main(["site", str(tmp_path)]) == 1
    assert "did not make" in capsys.readouterr().err
    assert (tmp_path / ".nojekyll").read_text() == "mine"


def test_a_missing_builder_is_named_with_its_extra(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(course_site, "BUILDERS", ("a-builder-that-is-not-installed",))
    assert cli.main(["site", str(tmp_path / "site")]) == 1
    assert 'pip install "pgm-widgets[site]"' in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


def test_a_folder_that_is_not_pyodide_is_refused(builder, tmp_path, capsys):
    assert cli.main(["site", str(tmp_path / "site"), "--pyodide", str(tmp_path)]) == 1
    assert "pyodide.mjs" in capsys.readouterr().err
