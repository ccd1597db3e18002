"""Playing a run, and checking what the page shows against the API."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.page.lab import EXERCISE, PALETTE, eventually, exercise
from tests.support import Run


def test_clicked_points_play_to_the_apis_answer(lab):
    corners = np.array([[2, 2], [8, 2], [2, 8], [8, 8]])
    points = (corners[:, None] + [[0, 0], [0.9, 0.2], [0.3, -0.8]]).reshape(-1, 2)
    lab.clear()
    lab.click(*points)
    expect(lab.count).to_have_text("12")
    np.testing.assert_allclose(lab.run.get("points")["points"], points, atol=0.03)

    lab.play_to_the_end()
    state = lab.run.get()
    assert state["status"] == "converged"
    lab.shows(state["step"])
    assert float(lab.objective.text_content()) == pytest.approx(state["J"], rel=1e-5)
    lab.assert_centroids_at(state["centroids"])
    for pixel, colour in zip(lab.to_pixels(state["centroids"]), PALETTE, strict=True):
        assert lab.colour("front", pixel + np.array([-7, 0])) == [*colour, 255]
    for pixel, label in zip(lab.to_pixels(points), lab.run.labels(), strict=True):
        assert lab.colour("points", pixel)[:3] == pytest.approx(PALETTE[label], abs=2)


def test_the_first_example_takes_at_least_six_iterations(lab):
    expect(lab.page.get_by_test_id("step")).to_have_text("Assign")
    assert lab.run.converge()["iteration"] >= 6


def test_each_half_step_is_named_lit_and_told(open_lab, rest):
    lab = open_lab(exercise(rest))
    lit = lab.page.locator(".card [aria-current]")
    expect(lit).to_contain_text("nearest centroid")
    expect(lit.locator(".katex")).to_be_visible()
    lab.step()
    expect(lab.page.get_by_test_id("step")).to_have_text("Update")
    expect(lab.objective).to_have_text("8.375")
    expect(lit).to_contain_text("mean")
    lab.step()
    expect(lab.page.get_by_role("status").filter(has_text="J fell from 8.375 to 4.625")).to_be_visible()
    lab.assert_centroids_at([[2, 10], [6, 6], [1.5, 3.5]])
    strokes = lab.drawn("points")["strokes"]
    lab.step()
    expect(lab.sentence).to_contain_text("1 point switched")
    assert lab.drawn("points")["strokes"] == strokes + 1


@pytest.mark.parametrize(("motion", "glides"), [("no-preference", True), ("reduce", False)])
def test_centroids_glide_unless_motion_is_reduced(open_lab, rest, motion, glides):
    run = exercise(rest)
    run.assign()
    lab = open_lab(run, reduced_motion=motion)
    first_frame = lab.plot.evaluate(
        """(plot) => new Promise((resolve) => {
          const seen = () => plot.dataset.step === "3" && resolve(plot.lastChild.drawn.texts[1].x);
          new MutationObserver(seen).observe(plot, { attributes: true });
          document.querySelector("[data-testid=step]").click();
        })"""
    )
    (before, _), (after, _) = lab.to_pixels([[5, 8], [6, 6]])
    assert first_frame == pytest.approx(before if glides else after, abs=1)
    lab.assert_centroids_at(run.get()["centroids"])


def test_quick_presses_are_all_taken_in_order(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run)
    lab.page.get_by_test_id("step").evaluate("(step) => { for (let i = 0; i < 5; i++) step.click(); }")
    lab.shows(6)
    assert run.get()["step"] == 6


def test_looking_back_changes_nothing_until_an_edit(open_lab, rest):
    run = exercise(rest)
    end = run.converge()
    lab = open_lab(run)
    for key, step in [("ArrowLeft", end["step"] - 1), ("Home", 1), ("ArrowRight", 2), ("End", end["step"])]:
        lab.page.keyboard.press(key)
        lab.shows(step)
    lab.page.get_by_label("Step on show").fill("3")
    lab.shows(3)
    expect(lab.objective).to_have_text("4.625")
    assert run.get()["revision"] == end["revision"]

    lab.click([4, 4])
    lab.shows(end["step"] + 2)
    assert run.get()["centroids"] == [[2, 10], [6, 6], [1.5, 3.5]]
    assert run.get()["rows"] == 9


def test_pause_stops_the_play_loop(lab):
    lab.page.keyboard.press("Space")
    expect(lab.objective).not_to_be_empty()
    lab.page.keyboard.press("Space")
    expect(lab.button("Play")).to_be_visible()
    lab.page.wait_for_timeout(700)
    step = lab.run.get()["step"]
    lab.page.wait_for_timeout(700)
    assert lab.run.get()["step"] == step


def test_a_point_shows_its_squared_distances(open_lab, rest):
    lab = open_lab(exercise(rest))
    lab.page.mouse.move(*lab.on_page(lab.to_pixels([EXERCISE[2]])[0]))
    expect(lab.page.locator(".tooltip tbody td:nth-child(2)")).to_have_text(["72", "25", "53"])
    lab.page.keyboard.press("]")
    expect(lab.page.locator(".tooltip tbody td:nth-child(2)")).to_have_text(["13", "0", "52"])


def test_variance_and_newton_tabs_use_this_runs_numbers(open_lab, rest):
    run = exercise(rest)
    run.assign()
    lab = open_lab(run)
    expect(lab.page.locator(".variance b")).to_have_text(["4.63", "7.97"])
    lab.page.get_by_role("tab", name="Newton").click()
    lab.page.get_by_label("Centroid", exact=True).select_option("1")
    expect(lab.page.locator(".newton annotation")).to_contain_text(r"5 - \tfrac{−1.25}{1.25} = 6")


def test_the_stochastic_rule_rings_its_batch(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run)
    lab.page.get_by_text("Advanced").click()
    lab.page.get_by_label("Update").select_option("stochastic")
    lab.shows(2)
    lab.step(2)
    assert lab.drawn("points")["strokes"] == len(run.get()["batch"]) == 3


def test_divergence_has_its_cure_one_click_away(open_lab, rest):
    run = exercise(rest, update_rule="gradient", step_size=20.0)
    assert run.converge()["status"] == "diverged"
    lab = open_lab(run)
    lab.page.get_by_label("Speed").select_option("16")
    lab.button("Use 0.5").click()

    def descends():
        state = run.get()
        assert state["settings"]["step_size"] == 0.5
        assert (state["J"] or 9) < 8

    eventually(descends)


def test_a_run_made_over_rest_starts_from_the_page(open_lab, rest):
    run = Run.create(rest, points=EXERCISE, k=2)
    lab = open_lab(run)
    expect(lab.page.get_by_test_id("step")).to_have_text("Start")
    lab.step()
    lab.assert_centroids_at(run.get()["centroids"])


HEARD = """(sentence) => {
  window.heard = new Set();
  new MutationObserver(() => sentence.ariaBusy === "true" || heard.add(sentence.textContent))
    .observe(sentence, { attributes: true, characterData: true, childList: true, subtree: true });
}"""


@pytest.mark.parametrize(("speed", "sentences"), [("1", 7), ("4", 2)])
def test_a_screen_reader_hears_each_step_unless_play_is_fast(open_lab, rest, speed, sentences):
    lab = open_lab(exercise(rest))
    expect(lab.sentence).to_have_role("status")
    lab.sentence.evaluate(HEARD)
    lab.step()
    lab.page.get_by_label("Speed").select_option(speed)
    lab.press("play")
    expect(lab.page.locator(".objective .chip")).to_have_text("converged")
    expect(lab.sentence).to_have_attribute("aria-busy", "false")
    heard = lab.page.evaluate("[...heard]")
    assert len(heard) == sentences
    assert heard[-1] == lab.sentence.inner_text()
