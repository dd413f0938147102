from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageSequence

import regteach as rt
from tests.support import assert_matches


def test_the_picture_is_the_projection_that_the_tour_reports():
    penguins = rt.datasets.load("penguins").dropna()
    tour = rt.explore.tour(penguins, "species", steps=200, rng=0)
    first = tour.image.value
    tour.play.value = 150
    assert tour.image.value != first and tour.values == {"step": 150}
    X = penguins[tour.projection.index]
    scores = ((X - X.mean()) / X.std(ddof=0) @ tour.projection)[penguins.species == "Adelie"]
    assert_matches(tour._picture.figure.axes[0].lines[0].get_xydata(), scores)
    assert tour.play.max == 200 and not tour.play.playing
    tour.close()
    assert tour.play.comm is None


def test_playing_sends_a_film_that_ends_where_the_slider_is():
    def pixels(image):
        return np.asarray(image.convert("RGB"), float)

    tour = rt.explore.olive_tour()
    tour.play.playing = True
    tour.play.value = 830
    film = Image.open(BytesIO(tour.image.value))
    assert film.info["loop"] == 1 and tour.values == {"step": 830}
    frames, times = zip(
        *((pixels(each), each.info["duration"]) for each in ImageSequence.Iterator(film)),
        strict=True,
    )
    assert sum(times) == pytest.approx(tour.play.interval) and len(frames) > 0.03 * sum(times)
    assert frames[-1][0, 0].tolist() == [255] * 3

    stills = {step: pixels(Image.open(BytesIO(tour.frame(step=step)))) for step in range(818, 833)}
    nearest = [min(stills, key=lambda k: np.abs(stills[k] - each).sum()) for each in frames]
    assert nearest == sorted(nearest) and set(nearest) == set(range(821, 831))

    tour.play.playing = False
    tour.controls["step"].value = 900
    assert tour.image.value == tour.frame() and tour.play.value == 900


@pytest.mark.parametrize("p", [3, 60])
def test_any_table_tours_in_one_call(p):
    X = np.random.default_rng(0).normal(size=(20, p))
    X[:, 2] = 7
    start = np.eye(p, 2, -1)
    tour = rt.explore.tour(X, steps=100, start=start, rng=0)
    assert_matches(tour.projection, start)
    assert tour.frame(step=100) != tour.frame(step=0)


def test_too_few_columns_are_refused():
    with pytest.raises(ValueError, match="3 to 5,000 numeric columns"):
        rt.explore.tour(np.eye(2))
