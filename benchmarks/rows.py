"""What each kind of row and rule costs, beside a clean row of the same file format."""

import csv
import json
import os
import random
import re
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from openpyxl import Workbook

from benchmarks import common
from benchmarks.common import BASE, BIN, RUNS, Cost
from sitemapng.net.robots import Robots

ROWS = int(os.environ.get("ROWS", "300000"))
LANGUAGES = ("en", "de", "fr", "es", "it")
Row = dict[str, Any]


@dataclass
class Case:
    # Given a row's number and time, what differs from a clean row.
    row: Callable[[int, datetime], Row] = lambda number, moment: {}
    config: str = ""
    robots: str = ""
    rows: int = ROWS
    source: str = "csv"
    # The case that it is compared with.
    beside: str = "clean"


def path(number: int) -> str:
    return f"/cat{number % 20}/rye-loaf-{number}/"


def translated(number: int, _: datetime) -> Row:
    id, lang = number // 5 + 1, LANGUAGES[number % 5]
    return {"url": f"{BASE}/{lang}{path(id)}", "id": id, "lang": lang}


def with_alternates(number: int, _: datetime) -> Row:
    urls = {lang: f"{BASE}/{lang}{path(number // 5)}" for lang in LANGUAGES}
    return {"url": urls[LANGUAGES[number % 5]], "alternates": json.dumps(urls)}


def with_video(number: int, moment: datetime) -> Row:
    video = {
        "title": f"Baking loaf {number}",
        "description": f"How we knead, prove & bake loaf {number}.",
        "thumbnail_url": f"/v/{number}.jpg",
        "content_url": f"{BASE}/v/{number}.mp4",
        "duration": number % 900 + 30,
        "publication_date": f"{moment:%F}",
    }
    return {"videos": json.dumps([video])}


def mixed(number: int, moment: datetime) -> Row:
    """Several of the costs at once, with gaps and duplicates."""
    return {
        "url": f"produkte/größe-{number - (number % 100 == 1)}.html",
        "lastmod": f"{moment:%d.%m.%Y}" if number % 7 else "NULL",
        "title": f"Rye loaf, {number} g",
        "changefreq": "Weekly",
        "enabled": int(number % 30 != 7),
        "section": f"s{number % 3}",
    }


EXCLUDES = [
    pattern
    for at in range(10)
    for pattern in (f"/old{at}/", f"tmp{at}/", f"*.x{at}", f"/cat{at}/*-{at}000/", f"*-b{at}-*")
]
SECTIONS = "".join(f'sections.s{at} = "/cat{at}/"\n' for at in range(20))
RULES = ", ".join(f'{{ match = "/cat{at}/", priority = 0.{at % 9 + 1} }}' for at in range(20))
ROBOTS = "".join(
    f"Disallow: /cat{at % 20}/rye-loaf-{at}0\n" if at % 4 else f"Disallow: /*?p{at}=\n"
    for at in range(200)
)
CASES = {
    "clean": Case(),
    "relative URLs": Case(lambda n, _: {"url": path(n)}),
    "query URLs": Case(lambda n, _: {"url": f"{BASE}/index.php?cat={n % 20}&item={n}"}),
    "Cyrillic URLs": Case(lambda n, _: {"url": f"{BASE}/каталог/ржаной-хлеб-{n}/"}),
    "SQL times": Case(lambda _, at: {"lastmod": f"{at:%F %T}"}),
    "US times": Case(lambda _, at: {"lastmod": f"{at.month}/{at.day}/{at:%Y %I:%M %p}"}),
    "RFC dates": Case(lambda _, at: {"lastmod": format_datetime(at, usegmt=True)}),
    "priority": Case(lambda n, _: {"priority": n % 10 / 10}),
    "ids": Case(lambda n, _: {"id": n + 1}),
    "ids in 5 languages": Case(translated),
    "3 images": Case(lambda n, _: {"images": ",".join(f"/i/{n}-{at}.jpg" for at in range(3))}),
    "5 alternates": Case(with_alternates),
    "a video": Case(with_video),
    "from two providers": Case(config='providers.again = { type = "list", path = "rows.csv" }'),
    "50 excludes": Case(config=f"exclude = {json.dumps(EXCLUDES)}"),
    "20 sections": Case(config=SECTIONS),
    "20 rules": Case(config=f'transforms.tune = {{ type = "rules", rules = [{RULES}] }}'),
    "200 robots.txt rules": Case(robots=f"User-agent: *\n{ROBOTS}"),
    "a mix": Case(mixed),
    "a mix, from SQLite": Case(mixed, source="sql"),
    "a mix, from Python": Case(mixed, source="python"),
    "a workbook": Case(rows=ROWS // 10, source="xlsx"),
    "with formatted cells": Case(rows=ROWS // 10, source="formatted xlsx", beside="a workbook"),
}
LARGE_CASES = {
    "ids": Case(CASES["ids"].row, rows=1_000_000),
    "ids in 5 languages": Case(translated, rows=1_000_000),
    "alternates": Case(with_alternates, rows=800_000),
}
PROVIDERS = {
    "csv": 'type = "list", path = "rows.csv"',
    "xlsx": 'type = "list", path = "rows.xlsx"',
    "formatted xlsx": 'type = "list", path = "rows.xlsx"',
    "sql": 'type = "sql", url = "sqlite:///rows.db", query = "select * from rows"',
    "python": 'type = "python", callable = "rows:read"',
}


def rows_of(case: Case) -> Iterator[Row]:
    chance = random.Random(1)
    for number in chance.sample(range(case.rows), case.rows):
        moment = datetime.fromtimestamp(chance.randrange(13 * 10**8, 17 * 10**8), UTC)
        yield {"url": BASE + path(number), "lastmod": f"{moment:%FT%TZ}"} | case.row(number, moment)


def prepare(folder: Path, case: Case) -> None:
    names = list(next(rows_of(case)))
    values = (list(row.values()) for row in rows_of(case))
    if case.source == "sql":
        with closing(sqlite3.connect(folder / "rows.db")) as database, database:
            database.execute(f"create table rows ({', '.join(names)})")
            database.executemany(f"insert into rows values ({', '.join('?' * len(names))})", values)
    elif case.source.endswith("xlsx"):
        sheet = (book := Workbook()).active
        for number, row in enumerate([names, *values], 1):
            sheet.append(row)
            if case.source == "formatted xlsx":
                sheet[f"XFD{number}"].number_format = "@"
        book.save(folder / "rows.xlsx")
    else:
        with (folder / "rows.csv").open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerow(names)
            csv.writer(stream).writerows(values)
    reader = "import csv\ndef read(): return csv.DictReader(open('rows.csv', encoding='utf-8'))\n"
    (folder / "rows.py").write_text(reader)
    config = f'base_url = "{BASE}"\nproviders.rows = {{ {PROVIDERS[case.source]} }}\n{case.config}'
    (folder / "sitemapng.toml").write_text(config)


def dump(folder: Path, case: Case) -> Cost:
    out = common.fresh(folder / "out")
    (out / "robots.txt").write_text(case.robots)
    cost = common.measure([BIN / "sitemapng", "dump", "out"], folder)
    if sum(file.read_bytes().count(b"<url>") for file in out.iterdir()) < 0.9 * case.rows:
        sys.exit(f"{out} lacks too many URLs")
    return cost


def one_url_at_a_time() -> float:
    """The CPU seconds for each, as a scan, a crawl and `check` ask."""
    robots = Robots(CASES["200 robots.txt rules"].robots.encode())
    urls = [row["url"] for row in rows_of(CASES["clean"])]
    start = time.process_time()
    list(map(robots.allows, urls))
    return (time.process_time() - start) / ROWS


def main() -> None:
    wanted = re.compile(os.environ.get("CASES", "")).search
    with TemporaryDirectory() as name:
        print(f"Rows: {ROWS:,} shuffled rows of CSV, in microseconds for each")
        for label in filter(wanted, CASES):
            prepare(folder := common.fresh(Path(name, "case")), case := CASES[label])
            if not (plain := Path(name, case.beside)).exists():
                prepare(common.fresh(plain), CASES[case.beside])
            # In turns with the plain rows, so that a slow spell hits both alike.
            pairs = [(dump(folder, case), dump(plain, CASES[case.beside])) for _ in range(RUNS)]
            scale, figures = CASES[case.beside].rows / case.rows, ""
            for clock in ("wall", "cpu"):
                times = [(getattr(own, clock), getattr(other, clock)) for own, other in pairs]
                each = median(own for own, _ in times) / case.rows * 1e6
                ratio = median(own / other for own, other in times) * scale
                figures += f"{each:6.1f} {clock} ({ratio:4.1f} times)"
            print(f"  {label:22}{figures} beside '{case.beside}'", flush=True)
        if wanted(label := "one URL, 200 rules"):
            print(f"  {label:22}{one_url_at_a_time() * 1e6:6.1f} cpu", flush=True)
        print("Memory: one run of each")
        for label in filter(wanted, LARGE_CASES):
            prepare(folder := common.fresh(Path(name, "case")), case := LARGE_CASES[label])
            print(f"  {case.rows:>9,} {label:20}{dump(folder, case)}", flush=True)
