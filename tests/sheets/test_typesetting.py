import html
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

import mechsym as ms

needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and poppler"
)
AWKWARD = r"50% & a_b #1 \input{secret} <script>x</script> $5 or $6 *Müller* @née // --"


def falling(**options):
    stone = ms.equations("y'' = -g").given(g="9.81 m/s^2", h="20 m").starting({"y": "h", "y'": 0})
    question = {"find": "t", "when": "y = 0", "text": "[When] does it land?"}
    return ms.worksheet(stone, questions=[question], statement=AWKWARD, title="Fall & 100%", **options)


def compiled(source):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", source.name]
    run = subprocess.run(command, cwd=source.parent, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1500:]
    assert "Overfull" not in run.stdout, re.findall("Overfull.*", run.stdout)
    return text_of(source.with_suffix(".pdf"))


def text_of(pdf):
    return " ".join(
        subprocess.run(["pdftotext", pdf, "-"], capture_output=True, check=True).stdout.decode().split()
    )


@needs_tex
def test_the_whole_catalogue_compiles_inside_the_margins(tmp_path):
    ms.worksheet(*ms.catalogue(), path=tmp_path / "all.tex", key=True)
    for name in ("all.tex", "all-key.tex"):
        assert f"Problem {len(ms.catalogue())} " in compiled(tmp_path / name)


@needs_tex
def test_the_accelerations_of_a_double_pendulum_stay_inside_the_margins(tmp_path):
    double = ms.lagrange(
        T="(m_1 + m_2) l_1^2 a'^2/2 + m_2 l_2^2 b'^2/2 + m_2 l_1 l_2 a' b' cos(a - b)",
        U="-(m_1 + m_2) g l_1 cos(a) - m_2 g l_2 cos(b)",
    ).given(m_1="1.25 kg", m_2="2.75 kg", l_1="1.15 m", l_2="0.85 m", g="9.81 m/s^2")
    double = double.starting({"a": "30 deg", "b": "50 deg", "a'": "1.5 rad/s", "b'": "-2.5 rad/s"})
    ms.worksheet(
        double, questions=["a''", {"find": "b''", "when": "t = 0"}], path=tmp_path / "s.tex", key=True
    )
    assert "where" in compiled(tmp_path / "s-key.tex")


@needs_tex
def test_text_stays_text_through_tex(tmp_path):
    falling(path=tmp_path / "s.tex", key=True, decimal_comma=True)
    page = compiled(tmp_path / "s-key.tex")
    assert AWKWARD in page and "Fall & 100%" in page and "[When]" in page and "2,02 s" in page
    falling(path=tmp_path / "direct.pdf")
    assert AWKWARD in text_of(tmp_path / "direct.pdf")


@needs_tex
def test_text_stays_text_in_a_pdf_made_without_tex(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        falling(path=tmp_path / "s.pdf", key=True)
    page = text_of(tmp_path / "s-key.pdf")
    assert AWKWARD in page and "2.02" in page


def test_html_stands_alone_and_runs_no_script(tmp_path):
    falling(path=tmp_path / "s.html")
    ms.worksheet("slope", path=tmp_path / "slope.html", key=True)
    page, key = ((tmp_path / name).read_text(encoding="utf-8") for name in ("s.html", "slope-key.html"))
    assert "<script" not in page and AWKWARD in " ".join(html.unescape(page).split())
    assert "<math" in key and "<img" in key
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="([^"]*)"', key))


def test_word_has_native_equations_on_the_paper_asked_for(tmp_path):
    falling(path=tmp_path / "s.docx", key=True, paper="letter")
    xml = zipfile.ZipFile(tmp_path / "s-key.docx").read("word/document.xml").decode()
    assert "<m:borderBox>" in xml and 'w:w="12240"' in xml and AWKWARD in html.unescape(xml)


def test_with_neither_route_the_message_gives_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(ms.MechsymError, match="pip install"):
        falling(path=tmp_path / "s.pdf")
    assert not list(tmp_path.iterdir())


@needs_tex
def test_the_key_to_a_sketch_is_set_without_tex(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        ms.worksheet("drag", path=tmp_path / "s.pdf", key=True)
    assert "(2 points) The graph:" in text_of(tmp_path / "s-key.pdf")
