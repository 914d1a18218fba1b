"""What an analyst comes for, each from the first page to its end, at a desktop or on a phone."""

import io
import re
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from bdra import load_model
from tests.tables import customers, houses, students
from tests.web.browsing import MARKUP, SIZES, ask, download, look, press, upload

pytestmark = pytest.mark.timeout(900)

either_size = pytest.mark.parametrize("size", SIZES)


def churn(month=0):
    table = customers(1500).rename(columns={"plan": MARKUP})
    table.insert(0, "customer", [f"=1+{number}" for number in table.index])
    return table[500 * month :][:500]


def compare_churn(tab, size):
    """Only the first test waits for it, since the same question gets the same comparison."""
    tab.set_viewport_size(SIZES[size])
    upload(tab, churn().to_csv(index=False), "churn.csv")
    tab.get_by_label("Column to predict").select_option("outcome")
    expect(tab.locator("#findings")).to_contain_text("no column gives the answer away")
    look(tab, "churn-profile")
    ask(tab, "outcome", repeats=5)
    expect(tab.get_by_role("heading", name="To predict outcome")).to_be_visible()


def in_sqlite(tab, table):
    tab.get_by_label("Database").select_option("sqlite")
    query = f"SELECT {download(tab, 'Download the SQL').read_text()} FROM given"
    with sqlite3.connect(":memory:") as database:
        table.to_sql("given", database)
        return [value for (value,) in database.execute(query)]


@either_size
def test_from_a_churn_table_to_a_list_of_the_top_tenth(tab, size):
    compare_churn(tab, size)
    look(tab, "churn-result")
    expect(tab.get_by_text(re.compile(r"It catches \d+% of"))).to_be_visible()
    model = load_model(download(tab, "Download the model"))
    needed = tab.locator(".needed tbody td:first-child").all_inner_texts()
    assert sorted(needed) == sorted(model.selected_features_)
    rises = "when high" if model.classes[model.positive] == "left" else "when low"
    expect(tab.locator(".needed tr", has_text="fee")).to_contain_text(rises)

    press(tab, "Use the recommended model")
    press(tab, "Use churn.csv again")
    expect(tab.get_by_role("heading", name="The top of the list")).to_be_visible()
    expect(tab.get_by_text("They are by")).to_contain_text(MARKUP)
    expect(tab.get_by_text("rows whose outcome is not known yet")).to_be_visible()
    assert tab.locator("th").all_inner_texts()[:3] == ["Row", "customer", "outcome"]
    look(tab, "churn-top")
    top = pd.read_csv(download(tab, "Download the top tenth"))

    chances = model.predict_proba(churn())[:, model.positive]
    assert top[f"p_{model.classes[model.positive]}"].tolist() == pytest.approx(
        sorted(chances, reverse=True)[:50]
    )
    assert top["customer"][0] == "'" + churn()["customer"][chances.argmax()]

    its_own = tab.url
    press(tab, "Back to the model")
    tab.locator(".runs a").first.click()
    expect(tab).to_have_url(its_own)


@either_size
def test_a_cheaper_point_on_the_curve_keeps_its_figure_and_answers_what_if(tab, size):
    compare_churn(tab, size)
    recommended = load_model(download(tab, "Download the model"))
    row = tab.locator("#choices tbody tr").first
    n_columns = row.locator("[data-heading=Columns]").inner_text()
    error = row.locator("[data-heading^=Error]").inner_text().split()[0]

    press(row, "Use this model")

    expect(tab.locator("h1")).to_contain_text(f"on {n_columns} column")
    expect(tab.locator("h1 + p")).to_contain_text(f"{error}%")
    own, best = map(
        int, re.findall(r"(\d+)%", tab.get_by_text("In the tests, the top").inner_text())
    )
    assert 10 < own <= best <= 25  # Half of the rows are cases, so a tenth holds about a fifth.
    model = load_model(download(tab, "Download the model"))
    assert len(model.selected_features_) == int(n_columns) < len(recommended.selected_features_)
    tab.go_back()
    press(tab, "Use the recommended model")
    expect(tab.locator("#answer h3")).to_contain_text("The prediction is")
    tab.get_by_label(MARKUP, exact=True).select_option("pro")
    expect(tab.locator("#answer")).to_contain_text("changed")
    tab.get_by_label(MARKUP, exact=True).select_option("basic")
    moved = f"went from .*% to .*%, because {re.escape(MARKUP)} changed"
    expect(tab.locator("#answer")).to_contain_text(re.compile(moved))
    expect(tab.locator("#answer h3")).to_be_in_viewport()
    look(tab, "churn-what-if")
    tab.get_by_label("fee", exact=True).fill("99999")  # With no Enter, and the cursor still there.
    expect(tab.locator("#answer")).to_contain_text(re.compile("far outside .* Look at fee"))


@either_size
def test_a_saved_model_is_validated_on_next_months_file(tab, size):
    compare_churn(tab, size)
    saved = download(tab, "Download the model")
    press(tab, "New comparison")
    label = "A model file that you downloaded earlier"
    Path("other.json").write_text("[1, 2]")
    tab.get_by_label(label).set_input_files("other.json")
    press(tab, "Open the model")
    expect(tab.locator("#model-told")).to_contain_text("not a whole model file")
    tab.get_by_label(label).set_input_files(saved)
    press(tab, "Open the model")
    press(tab, "Check it on newer rows")
    look(tab, "validate")

    upload(tab, churn(month=1).to_csv(index=False), "february.csv", "Check the model")
    expect(tab.locator("h1")).to_contain_text("does what was promised")
    look(tab, "validated")
    press(tab, "Check other rows")
    changed = churn(month=2).assign(fee=lambda table: 60 - table["fee"])
    upload(tab, changed.to_csv(index=False), "march.csv", "Check the model")
    expect(tab.locator("h1")).to_contain_text("clearly worse than promised")
    look(tab, "validated-worse")
    assert "clearly worse" in download(tab, "Download this report").read_text()
    press(tab, "Check other rows")
    assert tab.locator(".runs a").all_inner_texts()[:2] == ["march.csv", "february.csv"]
    look(tab, "validate-again")
    tab.locator(".runs a").nth(1).click()
    expect(tab.locator("h1")).to_contain_text("does what was promised")


@either_size
def test_from_house_prices_to_a_card_and_its_sql(tab, size):
    table = houses(300)
    tab.set_viewport_size(SIZES[size])
    upload(tab, table.to_csv(index=False), "houses.csv")
    tab.get_by_label("Direction of area").select_option("area=up")
    tab.get_by_label("Price of built").fill("2,5")
    tab.get_by_label("Price of price").fill("9")
    tab.get_by_label("Column to predict").select_option("price")
    expect(tab.get_by_label("Price of price")).to_be_hidden()
    ask(tab, "price", repeats=5)
    expect(tab.get_by_role("heading", name="To predict price")).to_contain_text("out of 2.5")
    expect(tab.locator(".needed tr", has_text="area")).to_contain_text("when high")
    expect(tab.locator(".needed tr", has_text="district")).to_contain_text(
        re.compile("harbour|old town")
    )
    look(tab, "houses-result")

    press(tab.locator("#choices tr", has_text="Scorecard").last, "Use this model")
    expect(tab.get_by_text("A card of")).to_be_visible()
    look(tab, "houses-card")

    model = load_model(download(tab, "Download the model"))
    assert in_sqlite(tab, table) == pytest.approx(model.predict(table))
    printed = pd.read_csv(download(tab, "Download it for a spreadsheet"))
    assert printed["rule"].tolist() == model.printed()["rule"].tolist()
    larger = table.assign(area=table["area"] + 3)
    assert (model.predict(larger) >= model.predict(table)).all()


@pytest.fixture(scope="module")
def leaky():
    """A workbook and its second sheet. It is written once, since it records the time."""
    table = students(300, noise=0.2).replace({"result": {"pass": MARKUP}})
    table[MARKUP] = np.where(table["result"] == "fail", "resit", "none")
    with pd.ExcelWriter(content := io.BytesIO()) as workbook:
        students(400).to_excel(workbook, sheet_name="Last year", index=False)
        table.to_excel(workbook, sheet_name="<b>This year", index=False)
    return content.getvalue(), table


@either_size
def test_from_a_table_with_a_leak_to_an_honest_model(tab, size, leaky):
    workbook, table = leaky
    tab.set_viewport_size(SIZES[size])
    upload(tab, workbook, f"{MARKUP}.xlsx")
    tab.get_by_label("Sheet", exact=True).select_option("<b>This year")
    expect(tab.get_by_text("300 rows and 5 columns")).to_be_visible()
    tab.get_by_label("Column to predict").select_option("result")
    expect(tab.locator("#findings")).to_contain_text(f"Left out '{MARKUP}': it")
    expect(tab.get_by_label(MARKUP, exact=True)).to_contain_text("Leave out (a leak)")
    look(tab, "leak-profile")

    ask(tab, "result", repeats=3)
    expect(tab.get_by_role("heading", name="To predict result")).to_be_visible()
    expect(tab.get_by_text(f"Left out '{MARKUP}': it").first).to_be_visible()
    look(tab, "leak-result")
    model = load_model(download(tab, "Download the model"))
    assert MARKUP not in model.selected_features_
    assert model.promise.value > 0.15
    assert "&lt;b&gt;This year" in download(tab, "Download the report").read_text()

    press(tab, "Change the question")
    press(tab, "Undo: keep it")
    expect(tab.get_by_label(MARKUP, exact=True)).to_have_value(f"use:{MARKUP}")
    ask(tab, "result", repeats=3)
    press(tab, "Use the recommended model")
    assert in_sqlite(tab, table) == table["result"].tolist()
    tab.get_by_label(MARKUP, exact=True).select_option("none")
    expect(tab.locator("#answer h3")).to_have_text(f"The prediction is {MARKUP}")
    press(tab, "result in")
    press(tab, f"Compare again without {MARKUP}")
    expect(tab.get_by_label(MARKUP, exact=True)).to_have_value(f"drop:{MARKUP}")
    expect(tab.get_by_label("Number of tests")).to_have_value("3")
    ask(tab, "result", repeats=3)
    expect(tab.get_by_text(f"You left out {MARKUP}.")).to_be_visible()
    look(tab, "leak-left-out")
    press(tab, "All runs")
    expect(tab.get_by_text(f"without {MARKUP}")).to_be_visible()
