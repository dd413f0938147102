from playwright.sync_api import expect

from tests.browser.tour import changes_on_screen, olive_tour


def test_the_tour_plays_and_pauses(tmp_path):
    with olive_tour(tmp_path) as (page, tour):
        picture, step = tour.locator("img.widget-image"), tour.locator(".widget-readout")
        button, first = tour.locator(".widget-play button").first, picture.get_attribute("src")
        assert picture.bounding_box()["width"] == picture.evaluate("image => image.naturalWidth")
        button.click()
        page.wait_for_function("+document.querySelector('.widget-readout').textContent > 40")
        expect(picture).not_to_have_attribute("src", first)
        assert changes_on_screen(page, picture, 2)
        button.click()
        expect(button.locator(".fa-play")).to_be_visible()
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.wait_for_timeout(1000)  # the last step may still be on its way
        paused_at = step.inner_text()
        assert not changes_on_screen(page, picture, 1)  # the last film does not loop
        assert step.inner_text() == paused_at
