"""The olive tour, alone in a notebook in JupyterLab."""

from base64 import b64decode
from contextlib import contextmanager
from io import BytesIO
from itertools import pairwise

from nbformat import v4, write
from PIL import Image

from tests.browser.driver import jupyter, run_all, show_cell


@contextmanager
def olive_tour(folder):
    """Yield the page, and the cell that shows the tour."""
    with jupyter(folder, "lab", "work") as (page, _):
        cell = v4.new_code_cell("import regteach as rt\nrt.explore.olive_tour()")
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        write(v4.new_notebook(cells=[cell], metadata=kernel), folder / "work/tour.ipynb")
        run_all(page, "tour.ipynb")
        yield page, show_cell(page, "olive_tour")


def changes_on_screen(page, element, seconds):
    """Record the screen, and return the times at which this element's pixels changed."""
    box, session, shots = element.bounding_box(), page.context.new_cdp_session(page), []

    def keep(shot):
        shots.append(shot)
        session.send("Page.screencastFrameAck", {"sessionId": shot["sessionId"]})

    session.on("Page.screencastFrame", keep)
    session.send(
        "Page.startScreencast", {"format": "jpeg", "maxWidth": page.viewport_size["width"] // 4}
    )
    page.wait_for_timeout(1000 * seconds)
    session.send("Page.stopScreencast")

    def pixels(shot):  # well inside the element, since JPEG smears its neighbours
        left, top, right, low = (
            box["x"],
            box["y"],
            box["x"] + box["width"],
            box["y"] + box["height"],
        )
        inside = [edge // 4 for edge in (left + 64, top + 64, right - 64, low - 64)]
        return Image.open(BytesIO(b64decode(shot["data"]))).crop(inside).tobytes()

    return [b["metadata"]["timestamp"] for a, b in pairwise(shots) if pixels(a) != pixels(b)]
