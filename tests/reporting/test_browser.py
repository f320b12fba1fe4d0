"""The page in a real browser."""

import shutil
import xml.etree.ElementTree as ET

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("install chromium to test the report in a browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def tab(browser, page):
    """The open report, which must log no error and ask for nothing but itself."""
    tab, errors, requests = browser.new_page(), [], []
    tab.on("console", lambda message: errors.append(message.text))
    tab.on("pageerror", lambda error: errors.append(str(error)))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(page.path.as_uri())
    yield tab
    tab.close()
    assert errors == []
    assert [url for url in requests if not url.startswith("data:")] == [page.path.as_uri()]


def test_the_prevalence_control_gives_ppv_and_counts(tab, figure):
    def shown(name):
        return float(tab.inner_text(f"#{name}").rstrip("%").replace(",", ""))

    found, cleared = (figure(metric)["value"] for metric in ("sensitivity", "specificity"))
    assert tab.input_value("#prevalence") == "2"
    assert shown("ppv") == pytest.approx(100 * figure("ppv_at_prevalence")["value"], abs=0.05)
    assert shown("npv") == pytest.approx(100 * figure("npv_at_prevalence")["value"], abs=0.05)

    tab.fill("#slider", "1")
    assert tab.input_value("#prevalence") == "10"
    assert shown("ppv") == pytest.approx(100 * found / (found + 9 * (1 - cleared)), abs=0.05)
    assert (shown("tp"), shown("tn")) == (round(10_000 * found), round(90_000 * cleared))
    assert sum(map(shown, ("tp", "fn", "fp", "tn"))) == 100_000
    assert tab.inner_text("#marks") == "Simulated data"

    tab.fill("#prevalence", "100")
    assert tab.inner_text("#ppv") == "–"
    assert "below 100%" in tab.inner_text("#about")


def test_a_marker_named_script_is_text(tab):
    assert tab.locator("td", has_text="<script>window.ran=1</script>").first.is_visible()
    assert tab.locator("svg text", has_text="<script>").first.is_visible()
    assert tab.evaluate("[window.ran, document.scripts.length]") == [None, 1]
    assert tab.title().startswith("Study it's </script> · cohort <i>lab</i>")


def test_a_figure_saves_as_svg_with_its_label(tab):
    with tab.expect_download() as saving:
        tab.locator("figure.roc button").first.click()
    drawing = ET.parse(saving.value.path()).getroot()
    assert saving.value.suggested_filename == "figure-2a.svg"
    assert drawing.tag == "{http://www.w3.org/2000/svg}svg"
    assert {"Simulated data", "Sensitivity"} <= set(drawing.itertext())


def test_a_phone_needs_no_sideways_scrolling(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
