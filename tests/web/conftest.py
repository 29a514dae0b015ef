import pytest

from admin_browser import admin_page, visit


@pytest.fixture
def admin(page, tmp_path):
    with admin_page(page, tmp_path):
        yield page


@pytest.fixture
def show(admin, tmp_path):
    """Open a view of a config, and return its file."""

    def show(view, config):
        (file := tmp_path / "sitemapng.toml").write_text(config)
        admin.start()
        visit(admin, view)
        return file

    return show
