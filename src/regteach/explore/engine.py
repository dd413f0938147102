"""The one engine behind every explorer: controls in, a picture out."""

import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any

import ipywidgets as widgets
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from traitlets import Unicode

from regteach.errors import suggest
from regteach.explore.controls import require_in_range
from regteach.explore.lifetime import close_widgets, keep_for_cell
from regteach.explore.picture import DPI, Picture
from regteach.plots.showing import CSS_PIXELS_PER_INCH, image_output

SLOW_SECONDS = 0.3


class Image(widgets.Image):
    """A tooltip is the only name that an image widget can give a screen reader."""

    description = Unicode("").tag(sync=True)  # the browser's code for tooltips fails without one


class Explorer:
    """A figure that follows its controls.

    Parameters
    ----------
    figure
        Built once, with its axis limits fixed.
    update
        Called with each control's value by name. It changes the moving artists, and may return
        a line of text to show under the picture, which is much cheaper than text inside it.
    moving
        The artists that `update` changes. They are drawn over everything else.
    controls
        Name to ipywidgets control.
    alt
        What the picture shows, for a reader who cannot see it.

    Examples
    --------
    >>> import numpy as np, regteach as rt
    >>> x = np.linspace(-1, 1, 200)
    >>> figure, ax = rt.explore.panels()
    >>> (line,) = ax.plot(x, x)
    >>> def update(k):
    ...     line.set_ydata(x**k)
    >>> controls = {"k": rt.explore.slider("power", 1, 9, 2)}
    >>> powers = rt.Explorer(figure, update, [line], controls, alt="The curve x to the power k.")
    >>> powers.frame(k=3) != powers.frame(k=4)
    True
    """

    dpi = DPI

    def __init__(
        self,
        figure: Figure,
        update: Callable[..., str | None],
        moving: Iterable[Artist],
        controls: Mapping[str, Any],
        alt: str = "An interactive figure.",
    ) -> None:
        self.controls, self.alt, self.caption = dict(controls), alt, ""
        self._update: Callable[..., str | None] | None = update
        self._drawing = threading.RLock()
        if figure.canvas.manager and "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close(figure)  # or the cell would show it as well
        update(**self.values)
        self._picture = Picture(figure, moving, self.dpi)

        # Rounded down, as the canvas is: a browser would resample a picture that is a pixel short.
        width = int(figure.get_figwidth() * CSS_PIXELS_PER_INCH)
        size = {"width": f"{width}px", "max_width": "100%"}
        self.image = Image(value=self.frame(), format="jpeg", tooltip=alt, layout=size)
        self.status = widgets.HTML(escape(self.caption), layout={"min_height": "28px"})
        row = widgets.HBox(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox([row, self.image, self.status])

        # Widgets live in a global table, so they may hold the explorer only weakly.
        moved = weakref.WeakMethod(self._moved)

        def observer(change: object) -> None:
            if method := moved():
                method()

        for control in self.controls.values():
            control.observe(observer, "value")
        self._release = weakref.finalize(self, close_widgets, self.widget, observer)
        self._release.atexit = False

    @property
    def values(self) -> dict[str, Any]:
        """Each control's present value."""
        return {name: control.value for name, control in self.controls.items()}

    def frame(self, **values: Any) -> bytes:
        """The JPEG for these settings. Other controls keep their values, and none is moved."""
        if self._update is None:
            raise RuntimeError("This explorer is closed. Run the cell that made it again.")
        for name, value in values.items():
            if name not in self.controls:
                raise ValueError(f"There is no control {name!r}. {suggest(name, self.controls)}")
            require_in_range(name, self.controls[name], value)
        with self._drawing:
            self.caption = self._update(**self.values | values) or ""
            self._picture.draw()
            return self._picture.jpeg()

    def close(self) -> None:
        """Free the widgets and the figure."""
        self._release()
        self._update = None
        vars(self).pop("_picture", None)

    def _show(self) -> None:
        self.image.value = self.frame()

    def _moved(self) -> None:
        # The browser sends a control's next value only when this returns, and then only its
        # newest. Drawing here, and not in the background, is what drops stale moves.
        slow = threading.Timer(SLOW_SECONDS, setattr, (self.status, "value", "<i>Working…</i>"))
        slow.start()
        try:
            self._show()
            status = escape(self.caption)
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            problem = f"{type(error).__name__}: {error} (in {where.name}, line {where.lineno})"
            status = f'<span role="alert"><b>Could not draw this.</b> {escape(problem)}</span>'
        finally:
            slow.cancel()
            slow.join()
        self.status.value = status

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The live widget, and the same picture as a plain image for pages with no kernel."""
        keep_for_cell(self)
        with self._drawing:
            self.frame()
            data, metadata = image_output(self._picture.png(), self._picture.figure, self.alt)
        return self.widget._repr_mimebundle_(**options) | data, metadata
