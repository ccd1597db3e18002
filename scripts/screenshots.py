"""Make the pictures in docs/images from the real app: `python -m scripts.screenshots`."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright
from scipy.cluster.vq import vq

from scripts.chromium import launch
from scripts.live_server import ROOT, Server, serve

IMAGES = ROOT / "docs" / "images"
# Long enough for a glide to end and for the panels to load.
_SETTLE_MS = 1_000
# The first updates move the centroids far enough to be worth the frames of a glide.
_GLIDES, _GLIDE_FRAMES, _GLIDE_FRAME_MS = 3, 4, 60
_EXACT_COLOURS, _BLENDED_COLOURS = 100, 155


def _picture(page: Page) -> Image.Image:
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def _settle(page: Page) -> None:
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    page.wait_for_timeout(_SETTLE_MS)


def _open(page: Page, path: str) -> None:
    page.goto(path)
    page.wait_for_selector("[data-step]")


def _step(page: Page, times: int) -> None:
    plot = page.get_by_test_id("plot").first
    for _ in range(times):
        shown = plot.get_attribute("data-step") or ""
        page.get_by_test_id("step").click()
        expect(plot).not_to_have_attribute("data-step", shown)


def _open_run(page: Page, server: Server, start: object, query: str = "", **settings: object) -> None:
    run = server.post("/api/runs", {"seed": 0, **settings})["id"]
    server.post(f"/api/runs/{run}/init", start)
    _open(page, f"/runs/{run}{query}")


def _indexed(frames: list[Image.Image]) -> list[Image.Image]:
    """On one palette, with the commonest colours exact: quantising them would tint the pale fills."""
    packed = np.stack([np.asarray(frame.convert("RGBX")).view(np.uint32)[..., 0] for frame in frames])
    distinct, counts = np.unique(packed, return_counts=True)
    colours = distinct.view(np.uint8).reshape(-1, 4)[:, :3]
    ranked = colours[np.argsort(-counts, kind="stable")]
    blended = Image.fromarray(ranked[None, _EXACT_COLOURS:]).quantize(_BLENDED_COLOURS).getpalette()
    palette = np.vstack([ranked[:_EXACT_COLOURS], np.reshape(blended or [], (-1, 3))]).astype(np.uint8)
    nearest = vq(colours.astype(float), palette.astype(float))[0].astype(np.uint8)
    images = [Image.fromarray(nearest[np.searchsorted(distinct, frame)]) for frame in packed]
    for image in images:
        image.putpalette(palette.tobytes())
    return images


def animation(page: Page) -> None:
    """The opening example, from its start until it converges. The page's clock moves only when told to."""
    page.clock.install(time=0)
    _open(page, "/")
    _settle(page)
    page.clock.pause_at(3_600)
    step = page.get_by_test_id("step")
    shown, updates = [(_picture(page), 1_200)], 0

    def advance(milliseconds: int) -> Image.Image:
        page.clock.run_for(milliseconds)
        page.wait_for_timeout(200)
        return _picture(page)

    while (action := step.inner_text()) != "Done":
        step.dispatch_event("click")
        expect(step).not_to_have_text(action)
        updates += action == "Update"
        if action == "Update" and updates <= _GLIDES:
            shown += [(advance(_GLIDE_FRAME_MS), _GLIDE_FRAME_MS) for _ in range(_GLIDE_FRAMES)]
        advance(_SETTLE_MS)
        shown.append((advance(_SETTLE_MS), 800))
    first, *rest = _indexed([frame for frame, _ in shown])
    durations = [duration for _, duration in shown[:-1]] + [2_500]
    first.save(IMAGES / "kmeans.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def table(page: Page, server: Server) -> None:
    columns = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
    query = "?x=flipper_length_mm&y=bill_length_mm"
    _open_run(page, server, None, query, example="penguins", k=3, columns=columns, standardize=True)
    while page.get_by_test_id("step").inner_text() != "Done":
        _step(page, 1)
    page.get_by_role("button", name="Dismiss").click()
    page.get_by_role("tab", name="Profiles").click()


def segments(page: Page, server: Server) -> None:
    run = server.post("/api/segment", {"example": "penguins", "name": "Palmer penguins"})["id"]
    server.post(f"/api/runs/{run}/solve", {"k": 3})
    page.goto(f"/runs/{run}")
    page.wait_for_selector(".segment-profiles")


def mixture(page: Page, server: Server) -> None:
    _open_run(page, server, {"start": "random"}, method="mixture", example="stretched", n=600, k=3, seed=2)
    _step(page, 27)
    page.get_by_role("tab", name="Slice").click()


def starts(page: Page, server: Server) -> None:
    _open_run(page, server, {"start": "random"}, example="blobs", k=4)
    page.get_by_role("button", name="More on starts").click()
    page.get_by_role("button", name="Try many starts").click()
    expect(page.get_by_text("different places")).to_be_visible()


def functions(page: Page, server: Server) -> None:
    _open(page, "/functions")
    page.get_by_role("button", name="Narrow valley").click()
    expect(page.get_by_role("tab", name="Slope")).to_be_visible()
    for rival in ("Adam", "Newton"):
        page.get_by_role("button", name=rival, exact=True).click()
    _step(page, 7)


def lesson(page: Page, server: Server) -> None:
    _open(page, "/lessons/newtons-method")
    _step(page, 1)


STILLS: list[Callable[[Page, Server], None]] = [table, segments, mixture, starts, functions, lesson]


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    expect.set_options(timeout=20_000)
    with serve() as server, sync_playwright() as playwright, launch(playwright) as browser:

        def new_page() -> Page:
            return browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768})

        for arrange in STILLS:
            with new_page() as page:
                arrange(page, server)
                _settle(page)
                _picture(page).save(IMAGES / f"{arrange.__name__}.png", optimize=True)
        animation(new_page())


if __name__ == "__main__":
    main()
