"""Make the pictures in docs/images from the real app: `python -m scripts.screenshots`."""

import io
from collections.abc import Callable

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.chromium import launch
from benchmarks.harness import ROOT, Server, serve

IMAGES = ROOT / "docs" / "images"
# Long enough for a glide to end and for the panels to load.
_SETTLE_MS = 1_500


def _picture(page: Page, wait: int = _SETTLE_MS) -> Image.Image:
    page.mouse.move(0, 0)
    page.wait_for_timeout(wait)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def _open(page: Page, path: str) -> None:
    page.goto(path)
    page.wait_for_selector("[data-step]")


def _step(page: Page, times: int) -> None:
    plot = page.get_by_test_id("plot").first
    for _ in range(times):
        shown = plot.get_attribute("data-step") or ""
        page.get_by_test_id("step").click()
        expect(plot).not_to_have_attribute("data-step", shown)


def _open_run(page: Page, server: Server, iterations: int, start: object = None, **settings: object) -> None:
    run = server.post("/api/runs", settings)["id"]
    server.post(f"/api/runs/{run}/init", start)
    server.post(f"/api/runs/{run}/converge", {"max_iterations": iterations})
    _open(page, f"/runs/{run}")


def animation(page: Page) -> None:
    """The opening example, from its start until it converges."""
    _open(page, "/")
    frames = [_picture(page)]
    while page.get_by_test_id("step").is_enabled() and len(frames) < 30:
        _step(page, 1)
        frames.append(_picture(page, 700))
    palette = frames[len(frames) // 2].quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [900] * len(rest) + [2_500]
    first.save(IMAGES / "kmeans.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def table(page: Page, server: Server) -> None:
    _open_run(page, server, 100, example="penguins", k=3, standardize=True)
    page.get_by_role("tab", name="Profiles").click()


def mixture(page: Page, server: Server) -> None:
    _open_run(page, server, 9, {"start": "random"}, method="mixture", example="stretched", n=600, k=3)
    _step(page, 1)


def starts(page: Page, server: Server) -> None:
    _open_run(page, server, 100, {"start": "random"}, example="uniform", k=6)
    page.get_by_role("button", name="More on starts").click()
    page.get_by_role("button", name="Try many starts").click()
    expect(page.get_by_role("list", name="Where the starts end")).to_be_visible()


def functions(page: Page, server: Server) -> None:
    _open_run(
        page,
        server,
        3,
        {"position": [-1.2, 1]},
        method="descent",
        function="(1-x)^2 + 100(y-x^2)^2",
        rule="damped-newton",
    )
    _step(page, 1)


def lesson(page: Page, server: Server) -> None:
    _open(page, "/lessons/newtons-method")


STILLS: list[Callable[[Page, Server], None]] = [table, mixture, starts, functions, lesson]


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    expect.set_options(timeout=60_000)
    with serve() as server, sync_playwright() as playwright, launch(playwright) as browser:
        page = browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768})
        animation(page)
        for arrange in STILLS:
            arrange(page, server)
            _picture(page).save(IMAGES / f"{arrange.__name__}.png", optimize=True)


if __name__ == "__main__":
    main()
