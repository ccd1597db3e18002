"""The clustering page as a user meets it. The plot is read from what is drawn on it, ticks included."""

import re
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from tests.browser import run_id, wait_for_step
from tests.support import Run, accepted

EXERCISE = [[2, 10], [2, 5], [8, 4], [5, 8], [7, 5], [6, 4], [1, 2], [4, 9]]
EXERCISE_START = [[2, 10], [5, 8], [1, 2]]
PALETTE = [(47, 127, 214), (239, 146, 24), (15, 166, 127), (216, 112, 173)]
NUMBER = re.compile(r"−?[\d,.]+")


def exercise(rest, **settings):
    run = Run.create(rest, points=EXERCISE, k=3, **settings)
    run.init(centroids=EXERCISE_START)
    return run


def eventually(check):
    """Retries an assertion about something that is still moving."""
    deadline = time.monotonic() + 20
    while True:
        try:
            return check()
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


class Lab:
    def __init__(self, page, rest):
        self.page, self.rest = page, rest
        self.plot = page.get_by_test_id("plot")
        self.count = page.get_by_test_id("point-count")
        self.objective = page.get_by_test_id("objective")
        self.sentence = page.locator(".sentence")
        page.add_init_script(path=Path(__file__).with_name("record.js"))

    def open(self, path):
        self.page.goto(path)
        expect(self.plot).to_have_attribute("data-step", re.compile(r"\d+"))

    @property
    def run(self):
        return Run(self.rest, accepted(self.rest.get(f"/api/runs/{run_id(self.page)}")))

    @property
    def shown_step(self):
        return int(self.plot.get_attribute("data-step"))

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def press(self, test_id):
        self.page.get_by_test_id(test_id).click()

    def shows(self, step):
        wait_for_step(self.page, step)

    def step(self, times=1):
        for _ in range(times):
            step = self.shown_step
            self.press("step")
            self.shows(step + 1)

    def play_to_the_end(self):
        self.page.get_by_label("Speed").select_option("16")
        self.press("play")
        expect(self.page.locator(".objective .chip")).to_have_text("converged")

    def clear(self):
        self.press("clear")
        expect(self.count).to_have_text("0")
        self.shows(0)

    def drawn(self, sheet):
        return self.plot.locator(f"[data-sheet={sheet}]").evaluate("canvas => canvas.drawn")

    def to_pixels(self, points):
        """Where the axes' tick labels say that these points belong."""
        ticks = [text for text in self.drawn("points")["texts"] if NUMBER.fullmatch(text["text"])]
        places = []
        for values, axis, align in zip(np.transpose(points), "xy", ["center", "start"], strict=False):
            marks = [tick for tick in ticks if tick["align"] == align]
            read = [float(tick["text"].replace("−", "-").replace(",", "")) for tick in marks]
            places.append(np.polyval(np.polyfit(read, [tick[axis] for tick in marks], 1), values))
        return np.transpose(places)

    def centroid_pixels(self):
        numbers = sorted(self.drawn("front")["texts"], key=lambda text: int(text["text"]))
        return np.array([[text["x"], text["y"]] for text in numbers])

    def assert_centroids_at(self, points):
        def check():
            expected = self.to_pixels(points)
            np.testing.assert_allclose(self.centroid_pixels()[:, : expected.shape[1]], expected, atol=1.5)

        eventually(check)

    def colour(self, sheet, pixel):
        """Red, green, blue and alpha."""
        return self.plot.locator(f"[data-sheet={sheet}]").evaluate(
            """(canvas, place) => {
              const [x, y] = place.map((at) => at * canvas.width / canvas.clientWidth);
              const copy = new OffscreenCanvas(1, 1).getContext("2d");
              copy.drawImage(canvas, -Math.floor(x), -Math.floor(y));
              return [...copy.getImageData(0, 0, 1, 1).data];
            }""",
            [float(at) for at in pixel],
        )

    def on_page(self, pixel):
        box = self.plot.bounding_box()
        return box["x"] + pixel[0], box["y"] + pixel[1]

    def click(self, *points):
        for pixel in self.to_pixels(points):
            self.page.mouse.click(*self.on_page(pixel))

    def drag(self, start, end):
        first, last = (self.on_page(pixel) for pixel in self.to_pixels([start, end]))
        self.page.mouse.move(*first)
        self.page.mouse.down()
        self.page.mouse.move(*last, steps=4)
        self.page.mouse.up()
