"""The pages that a plugin generates for a project's modules."""

from sitemapng.pages.html import parse_html
from sitemapng.zensical.project import Project

# By plugin, the option that names the folder of its pages, and its default.
_ROOTS = {
    "api-autonav": ("api_root_uri", "reference"),
    "mkdocs-autoapi": ("autoapi_root", "autoapi"),
}


def is_api_page(project: Project, file: str, html: bytes) -> bool:
    """Authors have pages in such a folder too, so the page must show the module of its path."""
    for plugin, (option, default) in _ROOTS.items():
        for options in project.plugins(plugin):
            root = str(options.get(option) or default).replace("\\", "/").strip("/") + "/"
            path = file.removeprefix(root).removesuffix(".html").removesuffix("/index")
            if file.startswith(root) and _shows(html, path.replace("/", ".")):
                return True
    return False


def _shows(html: bytes, module: str) -> bool:
    """A module named `index` is built as `index_py`, since that name belongs to its package."""
    anchors = (element.get("id") for element in parse_html(html).iterfind(".//*[@id]"))
    return not {module, module.removesuffix("_py"), f"{module}.index"}.isdisjoint(anchors)
