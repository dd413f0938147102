import itertools
import threading

from regteach import display


def test_nested_bars_are_drawn_without_threads_and_lose_no_step(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(display, "monotonic", itertools.count(step=0.6).__next__)
    before, seen = set(threading.enumerate()), []
    for i in display.progress(range(5), 5, "Outer"):
        for j in display.progress(range(5), 5, "Inner"):
            seen.append((i, j))
            assert set(threading.enumerate()) <= before
    assert seen == list(itertools.product(range(5), repeat=2))
    drawn = capsys.readouterr().err
    assert "Outer" in drawn and "Inner" in drawn and "80%" in drawn
