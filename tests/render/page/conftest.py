import browsers
import chromium
import pytest

from grokfilm.api.explore import explore


@pytest.fixture(scope="package", params=["chromium", "firefox"])
def browser(request):
    program, launch = {
        "chromium": (chromium.PROGRAM, browsers.in_chromium),
        "firefox": (browsers.FIREFOX, browsers.in_firefox),
    }[request.param]
    if not program:
        pytest.skip(f"{request.param} is not on PATH.")
    with launch() as open_tab:
        yield open_tab


@pytest.fixture
def visit(browser, tmp_path_factory):
    """Opens a run's page. Any error, warning or request fails the test."""
    tabs = []

    def visit(run, fragment="", width=1280, height=900, page=None, **options):
        page = page or explore(run.folder, out=tmp_path_factory.getbasetemp() / run.key).path
        tab = browser(f"{page.as_uri()}#{fragment}", width, height, **options)
        tabs.append(tab)
        tab.until("document.body.dataset.settled == 'true'")
        return tab

    yield visit
    for tab in tabs:
        tab.close()
    assert [problem for tab in tabs for problem in tab.problems] == []
