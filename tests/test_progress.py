from nbclient import NotebookClient
from nbformat import v4

NESTED = """
import itertools, threading
from regteach import display

display.monotonic = itertools.count(step=0.6).__next__
before, seen = set(threading.enumerate()), []
for i in display.progress(range(5), 5, "Outer"):
    for j in display.progress(range(5), 5, "Inner"):
        seen.append((i, j))
        assert set(threading.enumerate()) <= before
assert seen == list(itertools.product(range(5), repeat=2))
"""


def test_nested_bars_show_in_a_notebook_without_threads_and_lose_no_step():
    notebook = v4.new_notebook(cells=[v4.new_code_cell(NESTED)])
    NotebookClient(notebook).execute()
    shown = [each.get("data", {}) for each in notebook.cells[0].outputs]
    assert any("application/vnd.jupyter.widget-view+json" in each for each in shown)
