"""How quickly the page answers a step, a drag and a click."""

import io
from pathlib import Path
from statistics import median
from typing import Any

from PIL import Image
from playwright.sync_api import Browser, sync_playwright
from sklearn.datasets import load_sample_image

from benchmarks.harness import Options, Section
from scripts.chromium import launch
from scripts.live_server import Server, serve

SIZES = (1_000, 100_000, 1_000_000)
METHODS = {"kmeans": "k-means", "mixture": "mixture"}
K = 8
# Long enough for whatever the last step set off, such as the side panels' own requests, to be over.
REST_MS = 900

METHOD = (
    f"Headless Chromium with no GPU at 1366 × 768, on the `blobs` example with k = {K} from a random start. "
    "Every point is drawn. A step is timed inside the page, from the press of the button until the frame "
    "with its picture has been rendered (medians). Frame rates are means, and the browser caps them at 60. "
    "A clicked point is due in the next frame."
)
HEADER = ["method", "points", "assign", "update", "glide", "pan", "zoom", "click"]


def measure(options: Options) -> list[Section]:
    with serve() as server, sync_playwright() as playwright:
        browser = launch(playwright)
        iterations = 2 if options.quick else 5
        rows = [
            _row(server, browser, title, {"method": method, "example": "blobs", "n": size}, iterations)
            for method, title in METHODS.items()
            for size in SIZES
        ]
        rows.append(_row(server, browser, "k-means on a photograph", _photograph(server), iterations))
    return [Section("The page", METHOD, HEADER, rows)]


def _photograph(server: Server) -> dict[str, Any]:
    Image.fromarray(load_sample_image("china.jpg")).resize((1_250, 800)).save(file := io.BytesIO(), "JPEG")
    return {
        "dataset": server.client.post("/api/datasets/upload", files={"file": file.getvalue()}).json()["id"]
    }


def _row(server: Server, browser: Browser, title: str, data: dict[str, Any], iterations: int) -> list[str]:
    state = server.post("/api/runs", {**data, "k": K})
    run, size = state["id"], state["rows"]
    server.post(f"/api/runs/{run}/init", {"start": "random"})
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.add_init_script(path=Path(__file__).with_suffix(".js"))
        page.goto(f"{server.url}/runs/{run}")
        page.wait_for_selector("[data-testid=plot][data-step]")

        def take(timing: str) -> Any:
            page.wait_for_timeout(REST_MS)
            return page.evaluate(f"timings.{timing}()")

        steps = [take("step") for _ in range(2 * iterations)]
        pan, zoom = take("pan"), take("zoom")
        page.keyboard.press("0")
        # A click on an uploaded table inspects, and adds no point.
        click = f"frame {take('click')}" if "example" in data else ""
    assign, update = (median(delay for delay, _ in steps[half::2]) for half in (0, 1))
    glide = median(rate for _, rate in steps[1::2])
    return [
        title,
        f"{size:,}",
        *(f"{delay:.0f} ms" for delay in (assign, update)),
        *(f"{rate:.0f} fps" for rate in (glide, pan, zoom)),
        click,
    ]
