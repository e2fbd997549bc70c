"""What the pictures say, read back from their SVG, pixels and TeX."""

import re
import shutil
import subprocess
from base64 import b64decode
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import pgm_widgets as pw
from pgm_widgets.core.graphs.graph import MixedGraph
from pgm_widgets.core.renderer import picture
from pgm_widgets.document.answers import Answers, compute
from pgm_widgets.document.document import Document
from pgm_widgets.drawing.bare_graph import graph_scene
from pgm_widgets.drawing.exports import to_png, to_svg, to_tikz
from pgm_widgets.drawing.notebook import document_mimebundle, graph_mimebundle
from pgm_widgets.drawing.scene import INK, Curve, Polygon, Text
from tests.support import shared

AWKWARD = ["<img src=x>", "=1+1", r"\input{x}", "a_b^c~#$%&", "]]>\"'`|", "--,,", "é≤∞"]


def elements(svg, tag):
    return ElementTree.fromstring(svg).findall("{http://www.w3.org/2000/svg}" + tag)


def texts(svg):
    return [element.text for element in elements(svg, "text")]


def drawn(model, **fields):
    document = Document(model, **fields)
    return to_svg(document, compute(document))


def image(bundle):
    return Image.open(BytesIO(b64decode(bundle["image/png"])))


def test_posteriors_and_evidence_are_written_out():
    words = texts(drawn(pw.examples.sprinkler(), evidence={"Wet": "yes"}))
    assert words[words.index("Rain") :][:5] == ["Rain", "70.8%", "yes", "29.2%", "no"]
    assert words[-6:] == ["given", "Wet", "100%", "yes", "0", "no"]
    soft = texts(drawn(pw.examples.sprinkler(), evidence={"Wet": pw.Likelihood([2, 1])}))
    assert soft[soft.index("Wet") - 1] == "soft"


def test_bars_are_as_long_as_their_probabilities():
    rects = elements(drawn(pw.BayesNet("A", cpts={"A": [0.2, 0.8]})), "rect")
    assert [float(rect.get("width")) for rect in rects[-4:]] == [150, 30, 150, 120]


@pytest.mark.parametrize(
    ("small", "shown"),
    [(0, "0 100%"), (1e-300, "1.0e-300 >99.9%"), (0.0009, "9.0e-4 >99.9%"), (0.0011, "0.1% 99.9%")],
)
def test_only_exact_probabilities_read_as_exact(small, shown):
    words = texts(drawn(pw.BayesNet("A", cpts={"A": [small, 1 - small]})))
    assert words[1::2] == shown.split()


def test_many_states_are_summarised():
    weights = np.where(np.arange(30) % 2 * (np.arange(30) > 8), 5.0, 1.0)
    model = pw.BayesNet("A", {"A": range(30)}, {"A": weights / weights.sum()})
    words = texts(drawn(model))
    assert words[2::2] == [*map(str, range(9, 30, 2)), "19 more"]
    assert words[-2] == f"{19 / 74:.1%}"
    assert "28" in texts(to_svg(Document(model, {"A": "28"}), None))


def test_a_collapsed_card_still_shows_its_evidence():
    svg = drawn(pw.BayesNet("A"), evidence={"A": "no"}, collapsed=frozenset("A"))
    assert texts(svg) == ["= no", "A"]


@pytest.mark.parametrize(
    ("fields", "dimmed"),
    [
        ({}, set()),
        ({"evidence": {"Wet": "yes"}, "source": "Wet"}, set()),
        ({"actions": {"Rain": "yes"}, "source": "Rain"}, {"Cloudy", "Sprinkler"}),
        ({"evidence": {"Cloudy": "yes"}}, {"Rain"}),
        ({"evidence": {"Cloudy": "yes", "Wet": pw.Likelihood([2, 1])}}, set()),
        (
            {"actions": {"Rain": "yes"}, "source": "Wet", "evidence": {"Sprinkler": "no"}},
            {"Cloudy"},
        ),
    ],
)
def test_separated_nodes_are_dimmed(fields, dimmed):
    model = pw.examples.sprinkler()
    svg = drawn(model, **{"source": "Sprinkler", **fields})
    pale = {text.text for text in elements(svg, "text") if text.get("fill") != INK}
    assert pale.intersection(model.variables) == dimmed
    assert ("separated from" in svg) == bool(dimmed)


def test_roles_are_written_on_their_cards_in_every_format():
    plain = pw.BayesNet("U -> X -> Y <- U; Y -> S")
    roles = {"U": ["hidden"], "X": ["exposure"], "Y": ["outcome"], "S": ["selected", "adjusted"]}
    document = Document(plain.with_notes(roles=roles))
    expected = [word for name in plain.variables for word in [name, "yes", "no", *roles[name]]]
    assert texts(to_svg(document)) == expected
    assert re.findall(r"\{(\w+)\};", to_tikz(document)) == expected
    assert to_png(document) != to_png(Document(plain))
    assert document.model._repr_mimebundle_()[0] != plain._repr_mimebundle_()[0]


def test_an_action_dashes_incoming_edges():
    model = pw.examples.sprinkler()
    paths = elements(drawn(model, actions={"Rain": "yes"}), "path")
    dashed = [
        e for e, path in zip(model.edges, paths, strict=False) if path.get("stroke-dasharray")
    ]
    assert dashed == [("Cloudy", "Rain")]


def test_edges_run_from_border_to_border():
    positions = {"A": (0, 0), "B": (0, 200), "C": (300, 200)}
    svg = to_svg(Document(pw.ChainGraph("A -> B; B -- C").with_notes(positions=positions)), None)
    arc, link = (re.findall(r"[\d.]+,[\d.]+", path.get("d")) for path in elements(svg, "path"))
    (head,) = elements(svg, "polygon")
    assert (arc[0], head.get("points").split()[0]) == ("84,74", "84,198.5")
    assert (link[0], link[2]) == ("168,237", "300,237")


def test_names_stay_text():
    model = pw.BayesNet([*AWKWARD, "a\x00\nb"], {"=1+1": AWKWARD})
    svg = to_svg(Document(model), Answers(model, problem=pw.PGMError("<script>")))
    assert {*AWKWARD, "a\ufffd b", "<script>"} <= set(texts(svg))
    assert {element.tag.split("}")[1] for element in ElementTree.fromstring(svg)} == {
        "rect",
        "text",
    }
    assert " id=" not in svg
    tikz = to_tikz(Document(model), None)
    assert r"\input" not in tikz
    assert r"{a\_b\textasciicircum{}c\textasciitilde{}\#\$\%\&}" in tikz


@pytest.mark.parametrize(
    ("unit", "shown"),
    [(r"<b>\input{x}", r"<b>\input{x}"), ("k\x01g\n\nm", "k\ufffdg  m"), ("W" * 300, "W…W")],
)
@pytest.mark.parametrize("evidence", [{}, {"Load": 4.0}])
def test_units_stay_text_and_leave_the_number_readable(unit, shown, evidence):
    model = pw.BayesNet("Load", cpts={"Load": pw.Equation("Normal(4, 1)", unit=unit)})
    document = Document(model, evidence)
    answers = compute(document)
    (reading,) = (e for e in elements(to_svg(document, answers), "text") if shown in e.text)
    assert reading.text.startswith("4")
    assert float(reading.get("font-size")) > 9
    assert not re.search(r"\\input|\x01|\n\nm", to_tikz(document, answers))


@pytest.mark.parametrize("name", ["W" * 60 + "7", "long_name_" * 9 + "7", "很长的名字" * 9 + "7"])
def test_long_names_stay_inside_their_cards(name):
    document = Document(pw.BayesNet([name], {name: [name, "b"]}))
    assert re.fullmatch(".+….*7", texts(to_svg(document, None))[0])
    pixels = np.asarray(Image.open(BytesIO(to_png(document, None))).convert("L"))
    inked = np.flatnonzero((pixels < 100).any(axis=0))
    assert 2 * 12 < inked.min() < 2 * 100 < inked.max() < 2 * (12 + 168)


@pytest.mark.skipif(not shutil.which("fc-list"), reason="cannot list this machine's fonts")
def test_chinese_names_get_real_letters():
    if not subprocess.check_output(["fc-list", ":lang=zh-cn"]):
        pytest.skip("this machine has no Chinese font")
    # Boxes for missing letters would look alike.
    assert len({to_png(Document(pw.BayesNet(name)), None) for name in ("下雨", "多云")}) == 2


@pytest.mark.parametrize(("program", "name"), [("pdflatex", "Rain"), ("xelatex", "下雨")])
def test_tikz_compiles(program, name, tmp_path):
    needed = ["standalone.cls", "ctex.sty" if program == "xelatex" else "helvet.sty"]
    if not shutil.which(program) or subprocess.run(["kpsewhich", *needed]).returncode:
        pytest.skip(f"{program} or one of {needed} is absent")
    model = pw.BayesNet([(name, other) for other in AWKWARD])
    model = model.with_notes(positions={name: (90_000, 0), "=1+1": (0, 0)})
    pw.save_picture(model, tmp_path / "net.tex", given={name: "yes"})
    command = [program, "-halt-on-error", "-interaction=batchmode", "-no-shell-escape", "net.tex"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert "Missing character" not in (tmp_path / "net.log").read_text(errors="replace")


def test_a_notebook_picture_has_no_ground_and_a_file_has_a_white_one():
    model = pw.examples.sprinkler()
    shown = image(model._repr_mimebundle_()[0]).convert("RGBA")
    saved = Image.open(BytesIO(to_png(Document(model), compute(Document(model))))).convert("RGBA")
    assert (shown.getpixel((0, 0))[3], saved.getpixel((0, 0))) == (0, (255, 255, 255, 255))
    on_white = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown)
    assert np.abs(np.asarray(on_white, int) - np.asarray(saved, int)).mean() < 2


def test_png_size_is_bounded():
    model = pw.BayesNet("A -> B").with_notes(positions={"A": (0, 0), "B": (5e6, 1e5)})
    assert max(Image.open(BytesIO(to_png(Document(model), None))).size) <= 8000


def test_posteriors_of_another_model_are_refused():
    with pytest.raises(pw.PGMError, match="other variables"):
        to_svg(Document(pw.BayesNet("A; B")), compute(Document(pw.BayesNet("B; A"))))


def test_save_picture(tmp_path):
    model = pw.examples.sprinkler()
    for name in ("net.svg", "net.PNG"):
        pw.save_picture(model, tmp_path / name, given={"Wet": "yes"})
    assert "70.8%" in (tmp_path / "net.svg").read_text()
    assert Image.open(BytesIO((tmp_path / "net.PNG").read_bytes())).width == 2 * (368 + 24)
    with pytest.raises(pw.FormatError, match=r"\.svg, \.png or \.tex"):
        pw.save_picture(model, tmp_path / "net.pdf")
    with pytest.raises(pw.ImpossibleEvidence):
        pw.save_picture(
            model, tmp_path / "net.svg", {"Wet": "yes", "Rain": "no", "Sprinkler": "no"}
        )
    assert "70.8%" in (tmp_path / "net.svg").read_text()


def test_a_model_shows_itself_with_priors():
    model = pw.examples.sprinkler()
    data, metadata = model._repr_mimebundle_()
    assert data.keys() == {"image/png", "text/plain"}
    assert data["text/plain"] == repr(model)
    assert image(data).width == 2 * metadata["image/png"]["width"]
    assert (data, metadata) == document_mimebundle(Document(model), compute(Document(model)))


@pytest.mark.parametrize("structure", [[], range(3000)])
def test_there_is_always_a_picture(structure):
    data, _ = pw.BayesNet(structure)._repr_mimebundle_()
    assert image(data).height < 200


def test_ten_pictures_of_alarm_stay_under_500_kb():
    model = pw.load(shared("networks/alarm.bif.gz"))
    assert 10 * len(model._repr_mimebundle_()[0]["image/png"]) < 500 * 1024


def test_a_comparison_differs_by_more_than_colour():
    graph = MixedGraph("ABCD", [("A", "B"), ("B", "C")], [("C", "D")])
    styles = {("A", "B"): "added", ("B", "C"): "reversed", ("A", "D"): "missing"}
    shapes = graph_scene(graph, styles).shapes
    words = [shape.text for shape in shapes if isinstance(shape, Text)]
    assert words == [*"ABCD", "same", "added", "missing", "reversed"]
    assert len({(s.width, s.dashes) for s in shapes if isinstance(s, Curve)}) == 4
    assert sum(isinstance(shape, Polygon) for shape in shapes) == 3
    assert picture(graph, styles)["image/png"] == graph_mimebundle(graph, styles)[0]["image/png"]
    with pytest.raises(pw.PGMError, match="Did you mean 'added'"):
        picture(graph, {("A", "B"): "add"})


def test_a_bare_graph_may_have_cycles():
    graph = MixedGraph("ABC", [("A", "B"), ("B", "C"), ("C", "A")])
    assert sum(isinstance(shape, Polygon) for shape in graph_scene(graph).shapes) == 3


def test_a_network_too_large_for_exact_inference_is_still_drawn(tmp_path):
    model = pw.MarkovNet("; ".join(f"{a} -- {b}" for a in range(36) for b in range(a)))
    assert image(model._repr_mimebundle_()[0]).height > 400
    pw.save_picture(model, tmp_path / "net.svg")
    words = texts((tmp_path / "net.svg").read_text())
    assert words[-1].startswith("No probabilities")
    assert not any("%" in word for word in words)


def test_a_preview_skips_costly_inference_and_says_so():
    model = pw.MarkovNet("; ".join(f"{a} -- {b}" for a in range(27) for b in range(a)))
    note = "No probabilities: exact inference is too costly for a preview."
    answers = Answers(model, problem=pw.PGMError(note))
    assert model._repr_mimebundle_() == document_mimebundle(Document(model), answers)


def test_marked_edges_stand_out_without_a_key():
    shapes = graph_scene(
        MixedGraph("ABC", [("A", "B")], [("B", "C")]), {("C", "B"): "marked"}
    ).shapes
    assert [shape.text for shape in shapes if isinstance(shape, Text)] == [*"ABC"]
    assert [shape.width for shape in shapes if isinstance(shape, Curve)] == [1.5, 3]


def test_a_browser_kernel_gets_svg(monkeypatch):
    model = pw.examples.sprinkler()
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "emscripten")
        data, _ = model._repr_mimebundle_()
    assert "64.7%" in texts(data["image/svg+xml"])


def test_a_clique_is_named_in_full():
    tree = pw.junction_tree(pw.examples.extended_student())
    labels = [shape.text for shape in graph_scene(tree.graph).shapes if isinstance(shape, Text)]
    assert labels == list(tree.graph.nodes)


def test_a_hidden_common_cause_is_an_arc_with_two_heads_until_it_has_a_finding():
    model = pw.BayesNet("X -> M -> Y; X <-> Y")
    svg = drawn(model)
    assert "X <-> Y" not in texts(svg)
    assert "hidden common cause" in texts(svg)
    assert (
        len(elements(svg, "polygon"))
        == len(elements(drawn(pw.BayesNet("X -> M -> Y")), "polygon")) + 2
    )
    assert "X <-> Y" in texts(drawn(model, evidence={"X <-> Y": "yes"}))
