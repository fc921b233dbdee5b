"""report.html in Chromium, as a file, with no host to be reached."""

import os
import shutil

import pytest

from .folders import HOSTILE, graph, run, told

DRIVER = shutil.which("chromedriver")
pytestmark = [pytest.mark.draws, pytest.mark.skipif(not DRIVER, reason="needs chromedriver")]


@pytest.fixture
def browser():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    flags = ["headless=new", "disable-background-networking", "disable-dev-shm-usage"]
    flags += ["host-resolver-rules=MAP * ~NOTFOUND", *["no-sandbox"] * (os.geteuid() == 0)]
    for flag in flags:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


def test_it_sorts_fits_a_phone_turns_dark_and_needs_no_other_file(browser, tmp_path):
    scores = [10, 0.5, 9, -1, 0.7, 0.6, 0.8]
    methods = [told(label, score) for label, score in zip(HOSTILE, scores, strict=True)]
    claims = [{"says": HOSTILE[0], "method": HOSTILE[0], "beats": HOSTILE[1]}]
    run(methods, datasets=[graph(label) for label in HOSTILE[:3]], claims=claims)
    page = shutil.move("out/report.html", tmp_path / "alone.html")
    shutil.rmtree("out")
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 2, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.get(page.as_uri())

    def ask(expression):
        return browser.execute_script(f"return {expression}")

    def order_after_pressing(column):
        ask(f"document.querySelectorAll('th button')[{column}].click()")
        names = ask("[...document.querySelector('tbody').rows].map(r => r.cells[0].textContent)")
        return [scores[HOSTILE.index(name)] for name in names]

    assert order_after_pressing(1) == [10, 9, 0.8, 0.7, 0.6, 0.5, -1]
    assert order_after_pressing(1) == [0.5, 0.6, 0.7, 0.8, 9, 10, -1]
    assert ask("document.documentElement.scrollWidth") == 360
    assert ask("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 4
    assert ask("performance.getEntriesByType('resource').length") == 0
    assert "RuntimeError: <b>it</b> broke" in ask("document.querySelector('#failures').innerText")
    assert "torch" in ask("document.querySelector('#provenance').innerText")
    assert ask("document.querySelector('.answers li').innerText").startswith("reproduced")

    backgrounds = []
    for scheme in ("light", "dark"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        backgrounds.append(ask("getComputedStyle(document.body).backgroundColor"))
    assert backgrounds == ["rgb(255, 255, 255)", "rgb(22, 24, 29)"]
    assert browser.get_log("browser") == []
