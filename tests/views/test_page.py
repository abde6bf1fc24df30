"""The web page in a real browser."""

import csv
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.views.tables import AWKWARD_NAMES, awkward_table

SAMPLE_TITLE = "5 clusters in customers.csv"


@pytest.fixture
def home(page, stack):
    """The page, which must ask no other host for anything."""
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(stack.url)
    yield page
    assert all(url.startswith((stack.url, "data:", "blob:")) for url in requested)


def expect_report(page, title):
    expect(page.locator("#report:not([inert]) h1")).to_have_text(title)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def try_sample(page):
    button(page, "Try the sample").click()
    expect_report(page, SAMPLE_TITLE)


def choose_file(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "text/csv", "buffer": content})


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return started.value.suggested_filename, started.value.path().read_text(encoding="utf-8")


def shown_job(page, stack):
    return stack.http.get(f"/v1/jobs/{urlsplit(page.url).fragment}").json()


def tab_to(page, target):
    for _ in range(30):
        page.keyboard.press("Tab")
        if target.evaluate("node => node === document.activeElement"):
            return
    pytest.fail("The Tab key does not reach it.")


def test_from_the_sample_to_its_labels_and_report(home, stack):
    try_sample(home)
    labels = stack.http.get(f"/v1/jobs/{shown_job(home, stack)['id']}/labels").json()["labels"]
    name, text = download(home, "Download labels")
    assert name == "customers-labels.csv"
    assert [int(row["label"]) for row in csv.DictReader(text.splitlines())] == labels
    name, text = download(home, "Download report")
    assert name == "customers-report.html"
    assert f"<title>{SAMPLE_TITLE}</title>" in text


def test_another_k_is_picked_on_the_elbow_and_back_returns(home):
    try_sample(home)
    button(home, "k = 3").click()
    expect_report(home, "3 clusters in customers.csv")
    button(home, "k = 7").click()
    expect_report(home, "7 clusters in customers.csv")
    home.go_back()
    expect_report(home, "3 clusters in customers.csv")
    expect(home.get_by_label("Number of clusters")).to_have_value("3")


def test_the_columns_and_scaling_can_be_chosen(home, stack):
    try_sample(home)
    button(home, "All or none").click()
    button(home, "Find clusters").click()
    expect(home.locator("#problem")).to_have_text("Choose at least one column.")
    home.get_by_label("income", exact=True).check()
    home.get_by_label("region").check()
    home.get_by_label("equal weight").uncheck()
    home.get_by_label("Number of clusters").fill("2")
    button(home, "Find clusters").click()
    expect_report(home, "2 clusters in customers.csv")
    job = shown_job(home, stack)
    assert [name.partition("=")[0] for name in job["input"]["columns"]] == ["income"] + 4 * [
        "region"
    ]
    assert job["options"]["scale"] == "none"


def test_a_dropped_file_is_clustered_and_its_warning_can_be_acted_on(home):
    files = home.evaluate_handle(
        """async () => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([await (await fetch("sample.csv")).blob()], "dropped.csv"));
            return transfer;
        }"""
    )
    home.dispatch_event("body", "drop", {"dataTransfer": files})
    button(home, "Give columns equal weight").click()
    expect(home.locator(".warning[data-code=dominant_column]")).to_have_count(0)
    expect_report(home, "5 clusters in dropped.csv")


def test_a_refusal_names_its_cause_and_opens_the_option_that_settles_it(home):
    home.get_by_label("Number of clusters").fill("2")
    choose_file(home, "prices.csv", b"a;b\n1,234;5\n2,345;9\n9,876;7\n")
    expect(home.locator("#problem code").first).to_have_text("decimal")
    home.get_by_label("Decimal mark").select_option(",")
    button(home, "Find clusters").click()
    expect_report(home, "2 clusters in prices.csv")
    expect(home.locator("#problem")).to_be_hidden()


def test_users_text_stays_text(home):
    name, content = awkward_table()
    home.get_by_label("Number of clusters").fill("2")
    choose_file(home, name, content)
    expect_report(home, f"2 clusters in {name}")
    expect(home.locator("#column-list bdi")).to_have_text([*AWKWARD_NAMES, "id", "<b>note</b>"])
    expect(home.locator("#recent [aria-current]")).to_contain_text(name)
    assert download(home, "Download labels")[1].splitlines()[1].startswith('"\'=<i>0"')
    choose_file(home, name, b"<b>,x\n" + b"1,2\n3,5\n" * 30 + b"1<i>,4\n")
    expect(home.locator("#problem")).to_contain_text("1<i>")
    assert home.locator("body :is(script, b, i, u, img[onerror])").count() == 0


def test_a_recent_job_opens_in_a_new_visit(home, stack):
    job = stack.run(json={"data": [1, 2, 8, 9], "k": 2})
    home.reload()
    home.locator(f"#recent a[href='#{job['id']}']").click()
    expect_report(home, "2 clusters in 4 rows")
    stack.http.delete(f"/v1/jobs/{job['id']}")
    home.reload()
    expect(home.locator("#problem")).to_contain_text("job")


def test_the_keyboard_is_enough(home):
    tab_to(home, button(home, "Try the sample"))
    home.keyboard.press("Enter")
    expect_report(home, SAMPLE_TITLE)
    tab_to(home, button(home, "k = 5"))
    for title in ("4 clusters in customers.csv", "3 clusters in customers.csv"):
        home.keyboard.press("ArrowLeft")
        home.keyboard.press("Enter")
        expect_report(home, title)
    tab_to(home, button(home, "Download labels"))
    with home.expect_download():
        home.keyboard.press("Enter")


def test_on_a_phone_the_report_comes_into_view_and_fits(home):
    home.set_viewport_size({"width": 320, "height": 640})
    try_sample(home)
    expect(home.locator("#report h1")).to_be_in_viewport()
    assert home.evaluate("document.documentElement.scrollWidth") == 320


def test_with_a_key_a_job_is_watched_cancelled_and_run(page, make_stack):
    stack = make_stack(workers=0, api_keys="a-key-for-the-page-test")
    page.goto(stack.url)
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#key-note")).to_have_text("The server refused that key.")
    page.get_by_label("API key").fill("a-key-for-the-page-test")
    page.keyboard.press("Enter")

    button(page, "Try the sample").click()
    expect(page.locator("#stage")).to_have_text("Waiting for a worker")
    page.context.set_offline(True)
    expect(page.locator("#stage")).to_have_text("The server cannot be reached. Trying again.")
    page.context.set_offline(False)
    expect(page.locator("#stage")).to_have_text("Waiting for a worker")
    button(page, "Cancel").click()
    expect(page.locator("#problem")).to_have_text("The job was cancelled.")

    stack.add_worker()
    button(page, "Find clusters").click()
    expect_report(page, SAMPLE_TITLE)
    assert len(download(page, "Download labels")[1].splitlines()) == 1201
    page.reload()
    expect_report(page, SAMPLE_TITLE)
