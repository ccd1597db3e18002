"""The number beside a slider can be typed."""

from playwright.sync_api import expect

from tests.support import Run


def enter(lab, label, text):
    field = lab.page.get_by_label(f"Type {label}")
    field.fill(text)
    field.press("Enter")
    return field


def test_a_size_between_the_stops_is_typed(lab):
    enter(lab, "Points", "1,234")
    expect(lab.count).to_have_text("1234")


def test_a_fraction_is_typed_and_a_word_is_refused(open_lab, rest):
    run = Run.create(rest, example="blobs", n=30, update_rule="gradient")
    run.init()
    lab = open_lab(run)
    lab.page.locator(".setup summary").click()
    assert "Type a number" in enter(lab, "Step size", "fast").evaluate("(field) => field.validationMessage")
    field = enter(lab, "Step size", "1/8")
    lab.shows(2)
    expect(field).to_have_value("0.125")
    assert run.get()["settings"]["step_size"] == 0.125
