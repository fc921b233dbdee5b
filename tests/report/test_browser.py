"""report.html in Chromium, as a file, with no host to be reached."""

import os
import shutil
from pathlib import Path

import pytest

import benchkit

from ..leaderboard.test_leaderboard import write_base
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


def on_a_phone(browser, page):
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 2, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.get(Path(page).resolve().as_uri())
    return lambda expression: browser.execute_script(f"return {expression}")


def rows_after_pressing(ask, column):
    ask(f"document.querySelectorAll('.scores th button')[{column}].click()")
    return ask("[...document.querySelector('.scores tbody').rows].map(r => r.cells[0].textContent)")


@pytest.mark.runs
def test_it_sorts_fits_a_phone_turns_dark_and_needs_no_other_file(browser, tmp_path):
    scores = [10, 0.5, 9, -1, 0.7, 0.6, 0.8]
    methods = [told(label, score) for label, score in zip(HOSTILE, scores, strict=True)]
    claims = [{"says": HOSTILE[0], "method": HOSTILE[0], "beats": HOSTILE[1]}]
    run(methods, datasets=[graph(label) for label in HOSTILE[:3]], claims=claims)
    page = shutil.move("out/report.html", tmp_path / "alone.html")
    shutil.rmtree("out")
    ask = on_a_phone(browser, page)

    def order_after_pressing(column):
        return [scores[HOSTILE.index(name)] for name in rows_after_pressing(ask, column)]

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


@pytest.mark.runs
def test_sorting_puts_the_best_first_and_the_header_stays_in_view(browser):
    names = ["a=0.5", "a=0.25", "a=0.75", *(f"z{i}" for i in range(20))]
    methods = [told(name, 0.5 + i / 100) for i, name in enumerate(names)]
    figure = {"source": "s", "task": "echo", "metric": "score", "values": {"a=0.5": {"g": 0.9}}}
    run(methods, options={"seeds": 1}, datasets=[graph(), graph("h")], published=[figure])
    ask = on_a_phone(browser, "out/report.html")
    assert ask("document.querySelector('.scores td').innerText").endswith("published 0.900")
    assert rows_after_pressing(ask, 0)[:3] == ["a=0.25", "a=0.5", "a=0.75"]
    assert rows_after_pressing(ask, 3)[0] == "z19"  # the mean rank
    ask("document.querySelector('.scroll').scrollTo(999, 999)")
    corners = (
        ask(f"(({{x, y}}) => [x, y])(document.querySelector('{part}').getBoundingClientRect())")
        for part in (".scroll", ".scores th")
    )
    assert ask("document.querySelector('.scroll').scrollTop") > 0
    assert next(corners) == pytest.approx(next(corners), abs=1)
    rows_after_pressing(ask, 1)
    assert ask("document.querySelector('.scroll').scrollTop") == 0


@pytest.mark.runs
def test_the_leaderboard_filters_keeps_its_filter_and_leads_to_each_method(browser):
    from selenium.webdriver.support.wait import WebDriverWait

    benchkit.run(write_base(kinds={"<b>": ["h"]}), out="out", jobs=1, quiet=True, device="cpu")
    ask = on_a_phone(browser, "out/report.html")
    shown = "[...document.querySelectorAll('.view:not([hidden]) td:nth-child(3)')]"
    assert ask(f"{shown}.map(cell => +cell.dataset.value)") == [100, 37.5, 0]
    browser.find_element("css selector", "[name=kind] option:last-child").click()
    assert ask(f"{shown}.map(cell => +cell.dataset.value)") == [100, 75, 0]
    assert ask("document.documentElement.scrollWidth") == 360
    assert not browser.find_element("css selector", "figure.leaderboard").is_displayed()
    assert "Left out" not in ask("document.querySelector('#leaderboard').innerText")
    browser.refresh()
    assert ask(f"{shown}.map(cell => +cell.dataset.value)") == [100, 75, 0]

    browser.find_element("css selector", ".view:not([hidden]) tbody a").click()
    WebDriverWait(browser, 10).until(lambda _: ask("document.querySelector('.method[open]')"))
    about = ask("document.querySelector('.method[open]').innerText")
    assert about.startswith("good")
    assert "echo\th\tscore 0.910\t100" in about
    assert browser.get_log("browser") == []
