import shutil
from functools import cache

import pytest

pytest.register_assert_rewrite("support")

from support import SCHEMAS  # noqa: E402 - only after the line above are its asserts explained

# The tests talk to loopback only, and so must the browser.
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
NO_SCHEMAS = f"the XML schemas are not in {SCHEMAS}: set SITEMAPNG_XSD to their folder"


def has_schemas():
    return all((SCHEMAS / name).exists() for name in ("all-sitemap.xsd", "all-siteindex.xsd"))


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips",
        action="store_true",
        help="fail where a host, a program or the XML schemas are missing",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "browser: uses Chromium; set from the test's fixtures")
    config.addinivalue_line("markers", "privileged: may skip for want of rights, even in CI")
    if config.getoption("--no-skips") and not has_schemas():
        raise pytest.UsageError(NO_SCHEMAS)


def pytest_itemcollected(item):
    if "launch_browser" in item.fixturenames:
        item.add_marker("browser")


def refuse_skip(report, node):
    excused = hasattr(report, "wasxfail") or node.get_closest_marker("privileged")
    if report.skipped and node.config.getoption("--no-skips") and not excused:
        report.outcome = "failed"
        report.longrepr = f"{report.longrepr[2]}, which --no-skips does not allow"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return refuse_skip((yield), item)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return refuse_skip((yield), collector)


def pytest_terminal_summary(terminalreporter):
    if not has_schemas():
        terminalreporter.write_line(f"SKIPPED all validation, since {NO_SCHEMAS}", yellow=True)


@pytest.fixture(autouse=True)
def retry_at_once(monkeypatch):
    monkeypatch.setattr("sitemapng.net.http.wait", lambda seconds, status: None)


@pytest.fixture(scope="module")
def shared_browsers():
    """A function that gives a file's tests one Chromium for each set of flags.

    They cannot serve the whole session, since Playwright occupies the thread's event loop.
    """
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        pytest.skip("no chromium on PATH: install it to run the browser tests")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:

        @cache
        def launch(*flags):
            return playwright.chromium.launch(
                executable_path=executable, args=[*CHROMIUM_FLAGS, *flags]
            )

        yield launch


@pytest.fixture
def launch_browser(shared_browsers):
    """Get Chromium with further flags. No page, cookie or cache outlives the test."""
    used = set()

    def launch(*flags):
        used.add(browser := shared_browsers(*flags))
        return browser

    yield launch
    for browser in used:
        for context in browser.contexts:
            context.close()


@pytest.fixture
def page(launch_browser):
    return launch_browser().new_page()
