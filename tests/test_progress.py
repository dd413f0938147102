import itertools
import threading

from nbclient import NotebookClient
from nbformat import v4

from regteach import progress_bar


def test_nested_bars_are_drawn_without_threads_and_lose_no_step(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress_bar, "monotonic", itertools.count(step=0.6).__next__)
    before, seen = set(threading.enumerate()), []
    for i in progress_bar.progress(range(5), 5, "Outer"):
        for j in progress_bar.progress(range(5), 5, "Inner"):
            seen.append((i, j))
            assert set(threading.enumerate()) <= before
    assert seen == list(itertools.product(range(5), repeat=2))
    drawn = capsys.readouterr().err
    assert "Outer" in drawn and "Inner" in drawn and "80%" in drawn


def test_a_notebooks_bar_is_plain_output_that_clears_itself():
    start = """
import itertools
from regteach import progress_bar
progress_bar.monotonic = itertools.count(step=0.6).__next__
"""
    paused = "steps = progress_bar.progress(range(5), 5, '<b>'); _ = [*itertools.islice(steps, 5)]"
    finished = "_ = list(progress_bar.progress(range(5), 5, 'Done'))"
    cells = [v4.new_code_cell(source) for source in (start, paused, finished)]
    notebook = NotebookClient(v4.new_notebook(cells=cells), timeout=60).execute()
    ([under_way], [cleared]) = (cell.outputs for cell in notebook.cells[1:])
    assert '&lt;b&gt; <progress value="4" max="5">' in under_way.data["text/html"]
    assert cleared.data == {"text/html": ""}
    assert "widgets" not in notebook.metadata
