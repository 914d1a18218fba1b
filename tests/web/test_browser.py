"""The pages in Chromium: the way through them, mistakes, interruptions and the keyboard."""

import re
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from bdra import load_model
from tests.tables import students
from tests.web.browsing import ask, download, look, press, upload

pytestmark = pytest.mark.timeout(900)


def test_from_the_example_to_a_decision_and_predictions(tab, service, bdra, inline):
    look(tab, "home")
    press(tab, "Try an example")
    expect(tab.get_by_text("569 rows and 31 columns")).to_be_visible()
    look(tab, "question")
    ask(tab, "diagnosis", columns=4, repeats=5)
    expect(tab.get_by_role("heading", name="Comparing models")).to_be_visible()
    expect(tab.get_by_role("heading", name="To predict diagnosis")).to_be_visible()
    look(tab, "result")

    [table] = service.folder.glob("bdra-web/uploads/*/file/tumours.csv")
    flags = "--target", "diagnosis", "--columns", 4, "--repeats", 5, "--save", "command.json"
    said = bdra("compare", table, *flags).out
    for sentence in tab.locator("h1, header li").all_inner_texts():
        assert sentence in " ".join(said.split())
    assert tab.locator("h1").inner_text() in download(tab, "Download the report").read_text()
    saved = download(tab, "Download the model")
    assert saved.read_bytes() == Path("command.json").read_bytes()
    result = tab.url
    tab.go_back()
    expect(tab.get_by_label("Most columns")).to_have_value("4")
    tab.goto(result)

    press(tab, "Use the recommended model")
    model, rows = load_model(saved), pd.read_csv(table)
    for name in model.selected_features_:
        tab.get_by_label(name, exact=True).fill(str(rows[name][0]))
    tab.keyboard.press("Enter")
    expect(tab.locator("#answer h3")).to_have_text(
        f"The prediction is {model.predict(rows[:1])[0]}"
    )
    look(tab, "case")
    upload(tab, "a,b\n1,2\n", button="Predict these rows")
    expect(tab.locator("#file-told")).to_contain_text(model.selected_features_[0])
    upload(tab, rows.assign(id="=1+1").to_csv(index=False), "new é.csv", "Predict these rows")
    expect(tab.get_by_text("Classified 569 rows")).to_be_visible()
    look(tab, "predictions")
    predicted = pd.read_csv(download(tab, "Download all predictions"))
    assert predicted["prediction"].tolist() == model.predict(rows).tolist()
    assert set(predicted["id"]) == {"'=1+1"}

    press(tab, "All runs")
    look(tab, "runs")
    press(tab, "Delete diagnosis in tumours.csv")
    look(tab, "delete")
    press(tab, "Delete it")
    expect(tab.get_by_text("There are none yet")).to_be_visible()
    assert not [*service.folder.glob("bdra-web/*/*")]
    assert tab.goto(result).status == 404
    look(tab, "gone")


def test_mistakes_are_shown_beside_their_fields_and_the_input_is_kept(tab):
    upload(tab, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "photo.png")
    expect(tab.locator("#file-told")).to_contain_text("This is not a table")
    upload(tab, b"PK\x03\x04 cut short", "broken.xlsx")
    expect(tab.locator("#file-told")).to_contain_text(
        "broken.xlsx: it cannot be read as a workbook"
    )
    look(tab, "broken")
    table = students().astype({"hours": object}).assign(id=range(200), school="ours")
    table.loc[7, "hours"] = "many"
    upload(tab, table.to_csv(index=False))
    expect(tab.get_by_role("rowheader", name="id row numbers")).to_be_visible()

    ask(tab, "school", columns=2)
    expect(tab.locator("#target-told")).to_contain_text("has only the value")
    expect(tab.locator("#target")).to_be_focused()
    look(tab, "wrong-target")
    ask(tab, "result")
    expect(tab.get_by_role("alert")).to_contain_text("'many' in column 'hours'")
    tab.get_by_label("hours", exact=True).select_option("drop:hours")
    tab.get_by_label("Outcome that is costly").first.fill("absent")
    tab.get_by_label("Times as bad").first.fill("3")
    ask(tab, "result")
    expect(tab.locator("#cost-told")).to_contain_text("no class 'absent'")
    tab.locator("#cost").fill("fail")
    tab.get_by_label("Weight", exact=True).select_option("activity")
    ask(tab, "result")
    expect(tab.locator("#weight-told")).to_contain_text("holds categories, and not numbers")
    expect(tab.get_by_label("Most columns")).to_have_value("2")
    expect(tab.get_by_label("hours", exact=True)).to_have_value("drop:hours")
    assert "--" not in tab.locator("main").inner_text()


def test_a_run_outlasts_a_cancel_and_a_killed_server(tab, service):
    upload(tab, students(100).to_csv(index=False))
    ask(tab, "result", repeats=60)
    expect(tab.locator("#live")).to_contain_text(re.compile(r"[1-9]\d?% done, and about .* left"))
    look(tab, "progress")
    press(tab, "Cancel")
    expect(tab.get_by_role("heading", name="was cancelled")).to_be_visible()
    look(tab, "cancelled")
    status = f"/api/sweeps/{tab.url.rpartition('/')[2]}"
    tasks = service.client.get(status).json()["tasks"]
    assert (tasks["cancelled"] > 0, tasks["running"], tasks["waiting"]) == (True, 0, 0)

    press(tab, "Go on with it")
    expect(tab.locator("#live")).to_contain_text("% done")
    service.kill()
    expect(tab.get_by_text("The service does not answer")).to_be_visible()
    service.start()

    expect(tab.get_by_role("heading", name="To predict result")).to_be_visible()
    found = service.client.get(status).json()
    assert found["results"] == found["expected"]


def test_with_the_keyboard_alone_and_no_script(service, browser):
    context = browser.new_context(java_script_enabled=False)
    tab = context.new_page()
    assert tab.goto(service.address).status == 401
    look(tab, "sign-in")

    def tab_to(control):
        for _ in range(12):
            tab.keyboard.press("Tab")
            if tab.locator(":focus").and_(control).count():
                return
        pytest.fail(f"Twelve presses of Tab do not reach {control}.")

    tab.get_by_label("Token").press_sequentially(f"{service.token}\n")
    expect(tab.locator("#file")).to_be_attached()
    tab_to(tab.get_by_role("button", name="Try an example"))
    tab.keyboard.press("Enter")
    expect(tab.locator("#target")).to_be_visible()
    tab_to(tab.get_by_role("button", name="Compare models"))
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("heading", name="Comparing models")).to_be_visible()
    press(tab, "Cancel")
    expect(tab.get_by_role("heading", name="was cancelled")).to_be_visible()
    context.close()
