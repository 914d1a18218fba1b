"""What a person does on a page. With SCREENSHOTS set, each that is looked at is saved there."""

import os
import re
from pathlib import Path

from playwright.sync_api import expect

PATIENCE = 240_000
SIZES = {"phone": {"width": 375, "height": 720}, "desktop": {"width": 1100, "height": 800}}
MARKUP = "<img src=x onerror=alert(1)>"
JARGON = re.compile(r"`|(?<!\S)--[a-z]|\w\[\w+=|\bp is 1\b|\bnone\+")
SCROLLING_SIDEWAYS = """() => [...document.querySelectorAll("html, .scroll, figure")]
    .filter(each => each.checkVisibility() && each.scrollWidth > each.clientWidth + 1)
    .map(each => each.innerText.slice(0, 80))"""
WORDS = """() => {
    const main = document.querySelector("main").cloneNode(true);
    main.querySelectorAll("style").forEach(each => each.remove());
    return main.textContent;
}"""

expect.set_options(timeout=PATIENCE)


def look(tab, name):
    """At either size, nothing scrolls sideways. No word is one for a terminal."""
    before = tab.viewport_size
    for size, viewport in SIZES.items():
        tab.set_viewport_size(viewport)
        if folder := os.environ.get("SCREENSHOTS"):
            tab.screenshot(path=f"{folder}/{name}-{size}.png", full_page=True)
        assert tab.evaluate(SCROLLING_SIDEWAYS) == [], (name, size)
    tab.set_viewport_size(before)
    jargon = list(filter(JARGON.search, tab.evaluate(WORDS).splitlines()))
    assert not jargon, (name, jargon)


def press(tab, words):
    tab.get_by_role("button", name=words).or_(tab.get_by_role("link", name=words)).first.click()


def upload(tab, content, name="students.csv", button="Read the table"):
    content = content.encode() if isinstance(content, str) else content
    tab.locator("#file").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})
    press(tab, button)


def ask(tab, target, **fields):
    tab.get_by_label("Column to predict").select_option(target)
    if not tab.get_by_label("Number of tests").is_visible():
        tab.get_by_text("More choices").click()
    for name, value in fields.items():
        tab.locator(f"#{name}").fill(str(value))
    press(tab, "Compare models")


def download(tab, words):
    with tab.expect_download() as started:
        press(tab, words)
    started.value.save_as(started.value.suggested_filename)
    return Path(started.value.suggested_filename)
