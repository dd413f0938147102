import re

import nbformat
import pytest

from regteach import outline
from tests.course.kernel import run_notebook
from tests.support import ROOT

LECTURES = sorted(path.stem for path in ROOT.glob("lectures/*.ipynb"))


def read(name):
    return nbformat.read(ROOT / "lectures" / f"{name}.ipynb", 4)


def test_the_outline_lists_every_lecture():
    assert [unit.name for unit in outline.lectures()] == LECTURES
    for unit in outline.lectures():
        assert read(unit.name).cells[0].source.startswith(f"# {int(unit.number)}. {unit.title}\n")


@pytest.mark.parametrize("name", LECTURES)
def test_lecture_runs_cleanly(name, tmp_path):
    notebook = read(name)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells), "outputs are committed"
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert len(prose.split()) >= 1400

    outputs = run_notebook(notebook, tmp_path)
    pictures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert all(output.metadata.get("image/png", {}).get("alt") for output in pictures), (
        "no alt text"
    )
    assert sum("application/vnd.jupyter.widget-view+json" in each.data for each in pictures) >= 2


def test_links_between_notebooks_lead_somewhere():
    for path in [*ROOT.glob("lectures/*.ipynb"), *ROOT.glob("assignments/*/*.ipynb")]:
        for cell in nbformat.read(path, 4).cells:
            for link, anchor in re.findall(r"\]\(([^):#]+\.ipynb)#?([^)]*)\)", cell.source):
                target = (path.parent / link).read_text(encoding="utf-8")
                assert not anchor or f"#-{anchor}" in target.replace(" ", "-"), (path, link, anchor)
