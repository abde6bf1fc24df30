"""The report, saved to a file and opened in a browser."""

import pytest
from playwright.sync_api import expect

from tests.views.tables import AWKWARD_NAMES, awkward_table, groups


@pytest.fixture
def open_report(stack, page, tmp_path):
    """Run a job and show its saved report, which must ask for no other file."""
    path, requested = tmp_path / "report.html", []
    page.on("request", lambda request: requested.append(request.url))

    def show(**request):
        job = stack.run(**request)
        path.write_bytes(stack.http.get(f"/v1/jobs/{job['id']}/report").raise_for_status().content)
        page.goto(path.as_uri())
        return job

    yield show
    assert [url for url in requested if not url.startswith("data:")] == [path.as_uri()]


def test_the_report_of_the_sample_holds_every_part(stack, page, open_report):
    sample = stack.http.get("/sample.csv").content
    job = open_report(files={"file": ("customers.csv", sample)}, params={"scale": "standard"})
    worst = stack.http.get(f"/v1/jobs/{job['id']}/anomalies?limit=10").json()

    assert page.title() == "5 clusters in customers.csv"
    assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True, True]
    sizes = page.locator("#profiles tbody td:nth-child(2)").all_inner_texts()
    assert [int(cell.split()[0]) for cell in sizes] == job["result"]["sizes"]
    assert page.locator("#anomalies tbody th").all_inner_texts() == worst["ids"]
    expect(page.locator("#anomalies")).to_contain_text("basket_value 260.0")
    expect(page.locator("#columns")).to_contain_text("age 5 gaps filled")
    expect(page.locator("#left-out li")).to_have_text(["customer_id id", "region text"])
    expect(page.locator("#elbow")).to_contain_text(job["result"]["sweep"]["reason"])


def test_users_text_stays_text(page, open_report):
    name, content = awkward_table()
    open_report(files={"file": (name, content)}, params={"k": 2})
    expect(page.locator("h1")).to_have_text(f"2 clusters in {name}")
    expect(page.locator("#means tbody th")).to_have_text(AWKWARD_NAMES)
    expect(page.locator("[data-code=dominant_column]")).to_contain_text(AWKWARD_NAMES[0])
    expect(page.locator("#anomalies tbody th").first).to_contain_text("=<i>")
    expect(page.locator("#left-out")).to_contain_text("<b>note</b>")
    assert page.locator("script, b, i, u, img[onerror]").count() == 0


def test_a_wide_table_is_cut_to_the_columns_that_differ_and_fits_a_phone(page, open_report):
    rows = groups(1, 300, size=200)
    rows[:100, 250] += 50
    page.set_viewport_size({"width": 320, "height": 640})
    open_report(json={"data": rows.tolist(), "k": 2})
    shown = page.locator("#means tbody th").all_inner_texts()
    assert len(shown) == 30
    assert "x250" in shown
    expect(page.locator("#columns")).to_contain_text("and 200 more")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_one_wild_row_does_not_round_the_other_numbers_away(page, open_report):
    open_report(json={"data": [0.25, 0.75] * 50 + [1e6], "k": 2})
    expect(page.locator("#means td").first).to_have_text("0.50 ± 0.25")
