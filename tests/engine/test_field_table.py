"""The manual's recipe for a new field, tried on a copy of the engine."""

import re
import shutil
from pathlib import Path

import sitemapng
from support import BASE, ROOT, run, write_files


def test_a_new_field_takes_two_places(tmp_path):
    engine = shutil.copytree(Path(sitemapng.__file__).parent, tmp_path / "engine/sitemapng")
    (line,) = re.findall(
        r"```python\n(Field.*?)\n```", (ROOT / "docs/architecture.md").read_text(), re.S
    )
    for file, old, new in (
        ("model/entry.py", "    news: News | None = None\n", "    rating: int | None = None\n"),
        ("fields/table.py", "elements.NEWS, in_metadata=True),\n", f"    {line},\n"),
    ):
        (engine / file).write_text((engine / file).read_text().replace(old, old + new))
    files = {
        "rows.csv": "url,Rating\n/a,4\n/b,\n",
        "mkdocs.yml": f"site_name: S\nsite_url: {BASE}\nplugins: [sitemapng]",
        "docs/index.md": "---\nsitemap: {rating: 5}\n---\n# Home",
    }
    write_files(tmp_path, files)
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": str(engine.parent)}}
    run("mkdocs", "build", "--strict", **options)
    for output, source in (("list", "rows.csv"), ("copy", "list/sitemap.xml"), ("scan", "site")):
        run("sitemapng", "dump", output, "--from", source, "--base-url", BASE, **options)
    for output, rating in (("site", 5), ("scan", 5), ("list", 4), ("copy", 4)):
        xml = (tmp_path / output / "sitemap.xml").read_text()
        assert 'xmlns:x="https://example.org/x"' in xml
        assert re.findall("<x:rating>(.*?)<", xml) == [str(rating)]
