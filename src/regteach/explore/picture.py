"""A figure that is drawn once, after which only its moving artists are drawn again."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from regteach.plots.style import STYLE

DPI = 144  # one and a half dots to a CSS pixel: sharp on a dense screen

styled = matplotlib.rc_context(STYLE)  # a decorator: build this explorer in the course's look


def panels(count: int = 1, *, rows: int = 1, height: float = 3.6, **options: Any) -> Any:
    """A figure that fits a notebook's width, and its axes. Options go to ``Figure.subplots``.

    Pyplot does not know of the figure, so it is neither shown twice nor kept alive.
    """
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(8.8 if count > 1 else 6.4, height))
        return figure, figure.subplots(rows, count, **options)


class Picture:
    """Saves everything that stands still as a background, and draws the rest over it."""

    def __init__(self, figure: Figure, moving: Iterable[Artist], dpi: int = DPI) -> None:
        self.figure = figure
        self._palette: Image.Image | None = None
        self.moving = sorted(moving, key=lambda artist: artist.get_zorder())
        figure.set_dpi(dpi)
        self.canvas = FigureCanvasAgg(figure)
        if engine := figure.get_layout_engine():  # lay out once, with every artist in view
            engine.execute(figure)
            figure.set_layout_engine("none")
        shown = [artist.get_visible() for artist in self.moving]
        for artist in self.moving:
            artist.set_visible(False)
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(figure.bbox)
        for artist, visible in zip(self.moving, shown, strict=True):
            artist.set_visible(visible)

    def draw(self) -> None:
        self.canvas.restore_region(self.background)
        for artist in self.moving:
            self.figure.draw_artist(artist)

    def jpeg(self) -> bytes:
        """What was last drawn, for a move: this encodes several times faster than PNG."""
        view = Image.frombuffer("RGBX", *self._raw())
        return self._encode(view, format="jpeg", quality=90, subsampling=0)

    def png(self) -> bytes:
        """What was last drawn, without loss."""
        return self._encode(self._copy(), format="png", compress_level=3)

    def film(self, poses: Iterable[object], seconds: float) -> bytes:
        """An animated PNG that plays once. Each step of `poses` moves the artists for a frame."""
        frames = []
        for _ in poses:
            self.draw()
            pixels = self._copy()
            self._palette = self._palette or _palette(pixels)
            frames.append(pixels.quantize(palette=self._palette, dither=Image.Dither.NONE))
        timing = {"duration": 1000 * seconds / len(frames), "loop": 1}
        return self._encode(
            frames[0],
            format="png",
            save_all=True,
            append_images=frames[1:],
            compress_level=1,
            **timing,
        )

    def _copy(self) -> Image.Image:
        return Image.frombytes("RGB", *self._raw())

    def _raw(self) -> tuple[Any, ...]:
        """The canvas's size, bytes and layout, as Pillow's readers take them."""
        buffer: Any = self.canvas.buffer_rgba()
        return self.canvas.get_width_height(), buffer.cast("B"), "raw", "RGBX", 0, 1

    @staticmethod
    def _encode(image: Image.Image, **options: Any) -> bytes:
        file = BytesIO()
        image.save(file, **options)
        return file.getvalue()


def _palette(pixels: Image.Image) -> Image.Image:
    """256 colours for this picture. With a byte to a pixel, PNG encodes ten times faster."""
    palette = pixels.quantize(method=Image.Quantize.MAXCOVERAGE)
    colours = np.reshape(palette.getpalette() or [], (-1, 3))
    colours[colours.min(axis=1) > 246] = 255  # or the page would turn faintly grey
    palette.putpalette(colours.ravel().tolist())
    return palette
