"""A large dump uses worker processes, and nothing but its speed shows that."""

import os
import random
import signal
import sys
import time
from pathlib import Path

import pytest

from sites import mkdocs, mkdocs_site
from support import BASE, dates, http_server, run, sitemapng, snapshot, urls, write_files

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="there are no workers here"
)

# The command, with another threshold and some code of the test's before it.
SCRIPT = """
    import os, sys
    from sitemapng.cli import main
    from sitemapng.storage import workers

    workers.MIN_ENTRIES = int(sys.argv[1])
    forks = []
    os.register_at_fork(after_in_parent=lambda: forks.append(1))
    exec(sys.argv[2])
    sys.argv[1:] = ["dump", "out" + sys.argv[1]]
    try:
        main()
    finally:
        print(len(forks))
"""
CONFIG = f"""
    base_url = "{BASE}"
    exclude = ["/c3/", "*.md"]
    sections = {{ one = "/c1/" }}
    max_urls = 700
    gzip = true
    url_style = "bare"
    providers.rows = {{ type = "list", path = "rows.csv" }}
"""


@pytest.fixture
def project(tmp_path):
    chance = random.Random(1)
    rows = ["url,id,lang,alternates"]
    for number in range(3000):
        for lang in ("de", "en"):
            id = chance.choice([number + 1] * 8 + ["", f"key-{number}"])
            link = f'"{{""fr"": ""/c0/de/{number}/""}}"' * (number % 50 == 1)
            rows += [f"/c{number % 5}/{lang}/{number}/,{id},{lang},{link}"] * chance.choice(
                [1, 1, 2]
            )
    rows += [f"https://other.example/{number},,," for number in range(70)]
    rows.append("/twin,6,de,")
    return write_files(
        tmp_path, {"rows.csv": "\n".join(rows), "sitemapng.toml": CONFIG, "dump.py": SCRIPT}
    )


def dump(project, threshold, prelude="", expect=0, arrange=sorted):
    """The messages, without progress and the folder's name, and the number of workers."""
    result = run(sys.executable, "dump.py", threshold, prelude, cwd=project, expect=expect)
    lines = result.stderr.replace(f"out{threshold}", "out").splitlines()
    said = [line for line in lines if not line.startswith(("Collecting", "Settling", "Writing"))]
    return "\n".join(arrange(said)), int(result.stdout)


def test_workers_give_the_same_files_and_warnings_and_a_small_site_starts_none(project):
    (alone, no_forks), (shared, forks) = dump(project, 20_000), dump(project, 0)
    assert (no_forks, forks > 0) == (0, True)
    assert "and 20 more messages of the kind 'outside'" in alone
    assert shared == alone
    assert snapshot(project / "out0") == snapshot(project / "out20000")
    assert len(urls(project / "out0/sitemap.xml")) == 4801


@pytest.fixture
def untidy(tmp_path):
    """A list of many blocks, whose later rows depend on earlier ones, and earlier on later."""
    rows = ["url,lastmod,title,status,colour"]
    rows += [f'/a/{number},01/02/2024,"Two\nlines",ok,red' for number in range(20_000)]
    rows += ["/settles,13/02/2024,,brewing,", "Total,,,,", "status,title,lastmod,url,colour"]
    for number in range(20_000):
        rows.append(f"ok,,{'03/04/2024' if number % 200 else 'soon'},/b/{number},")
    config = f'base_url = "{BASE}"\nproviders.rows = {{ type = "list", path = "rows.csv" }}\n'
    files = {"rows.csv": "\n".join(rows) + "\n", "sitemapng.toml": config, "dump.py": SCRIPT}
    return write_files(tmp_path, files)


# Fails the dump if its first process cleans a row.
ONLY_WORKERS_CLEAN = """
from sitemapng.collect.cleaning import _RowCleaner
def clean(*given, real=_RowCleaner.clean, parent=os.getpid()):
    assert os.getpid() != parent
    return real(*given)
_RowCleaner.clean = clean
"""
RULE = 'transforms.tune = { type = "rules", rules = [{ match = "/b/", priority = 0.2 }] }'


@pytest.mark.parametrize("transform", ["", RULE], ids=["plain", "with a rule"])
def test_a_worker_reads_a_list_with_the_same_dates_warnings_and_row_numbers(untidy, transform):
    with (untidy / "sitemapng.toml").open("a") as config:
        config.write(transform)
    alone, no_forks = dump(untidy, 10**6, arrange=list)
    assert no_forks == 0
    assert dump(untidy, 0, ONLY_WORKERS_CLEAN, arrange=list)[0] == alone
    for words in ("row 40003: 'Total'", "row 40205: lastmod", "and 50 more", "brewing", "colour"):
        assert alone.count(words) == 1, words
    assert snapshot(untidy / "out0") == snapshot(untidy / "out1000000")
    found = dates(untidy / "out0/sitemap.xml")
    assert (found[BASE + "a/0"], found[BASE + "b/19999"]) == ("2024-02-01", "2024-04-03")


@pytest.mark.parametrize(
    ("row", "error"),
    [
        (b"ok,,12/31/2024,/late,", "rows.csv, row 60005: the date '12/31/2024' is not in the same"),
        (b'ok,"open,,/late,', "rows.csv, row 60005: check its double quotes"),
        (b"ok,\xff,,/late,", "rows.csv is not utf-8 text"),
    ],
)
def test_a_worker_that_reads_a_list_fails_in_the_same_words(untidy, row, error):
    with (untidy / "rows.csv").open("ab") as rows:
        rows.write(row)
    alone, _ = dump(untidy, 10**6, expect=1, arrange=list)
    assert f"provider 'rows' failed: {error}" in alone
    assert dump(untidy, 0, ONLY_WORKERS_CLEAN, expect=1, arrange=list)[0] == alone


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_large_list_can_be_redirected_to_standard_input(tmp_path, name):
    write_files(tmp_path, {"rows.txt": "\n".join(f"{BASE}{n:060}" for n in range(20_000))})
    command = f"sitemapng dump out --base-url {BASE} --from {name} < rows.txt"
    run("sh", "-c", command, cwd=tmp_path)
    assert len(urls(tmp_path / "out/sitemap.xml")) == 20_000


def test_a_workers_error_is_the_dumps_error(project):
    with (project / "rows.csv").open("a") as rows:
        rows.writelines(f"\n/same/{number},9000,," for number in range(701))
    assert "the 701 URLs with the id 9000 do not fit in one file" in dump(project, 0, expect=1)[0]


def test_a_killed_worker_fails_the_dump_and_nothing_is_published(project):
    message, _ = dump(project, 0, "os.register_at_fork(after_in_child=lambda: os._exit(9))", 1)
    assert "a worker process was killed" in message
    assert snapshot(project / "out0") == {}


def test_no_worker_outlives_a_killed_dump(project):
    die = "print(own._process, flush=True), os.kill(os.getpid(), 9)"
    prelude = f"workers._Worker.receive = lambda own: ({die})"
    result = run(sys.executable, "dump.py", 0, prelude, cwd=project, expect=-signal.SIGKILL)
    status = Path(f"/proc/{int(result.stdout)}/stat")
    # Its output has ended, so at most its entry in the process table is left.
    while status.exists() and ") Z " not in status.read_text():
        time.sleep(0.05)
    assert not (project / "out0/sitemap.xml").exists()


@pytest.mark.parametrize("allowed", [0, 1, 2])
def test_a_host_that_refuses_processes_gets_the_same_files(project, allowed):
    prelude = f"""
def fork(real=os.fork):
    if len(forks) >= {allowed}:
        raise BlockingIOError(11, "Resource temporarily unavailable")
    return real()
os.fork = fork
from sitemapng.storage import run
run._TASK_ENTRIES = 500
"""
    assert dump(project, 0, prelude) == (dump(project, 20_000)[0], allowed)
    assert snapshot(project / "out0") == snapshot(project / "out20000")


def test_a_full_disk_fails_the_dump_and_keeps_the_old_files(project):
    dump(project, 0)
    before = snapshot(project / "out0")
    write_files(project, {"rows.csv": (project / "rows.csv").read_text().replace("/c", "/d")})
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    message, forks = dump(project, 0, limit, expect=1)
    assert forks and "File too large" in message
    assert snapshot(project / "out0") == before


def test_ctrl_c_ends_the_dump_and_its_workers_without_a_traceback(tmp_path):
    rows = """
        import os, signal

        def rows():
            yield from (f"/{number}" for number in range(70_000))
            children = open(f"/proc/self/task/{os.getpid()}/children").read()
            open("workers", "w").write(children)
            os.killpg(0, signal.SIGINT)
            yield from (f"/more/{number}" for number in range(70_000))
    """
    config = f'base_url = "{BASE}"\nproviders.rows = {{ type = "python", callable = "rows:rows" }}'
    write_files(tmp_path, {"rows.py": rows, "sitemapng.toml": config})
    # In a process group of its own, which is what a terminal interrupts.
    start = (
        "import os, signal; os.setsid(); signal.signal(signal.SIGINT, signal.SIG_DFL); "
        "os.execvp('sitemapng', ['sitemapng', 'dump', 'out'])"
    )
    assert run(sys.executable, "-c", start, cwd=tmp_path, expect=1).log.strip() == "Aborted!"
    workers = (tmp_path / "workers").read_text().split()
    assert workers and not any(Path("/proc", worker).exists() for worker in workers)
    assert not (tmp_path / "out").exists()


def test_workers_beside_a_crawl(tmp_path):
    links = "".join(f'<a href="/{number}.html">Page</a>' for number in range(5))
    pages = {f"site/{number}.html": f"<p>Page {number}" for number in range(5)}
    write_files(tmp_path, pages | {"site/index.html": links, "dump.py": SCRIPT})
    with http_server(tmp_path / "site") as server:
        config = f"""
            base_url = "{server.url}"
            providers.before = {{ type = "list", path = "before.txt" }}
            providers.crawl = {{ type = "crawler", url = "{server.url}" }}
        """
        before = "\n".join(f"/row/{number}" for number in range(15_000))
        write_files(tmp_path, {"sitemapng.toml": config, "before.txt": before})
        (alone, _), (shared, forks) = dump(tmp_path, 20_000), dump(tmp_path, 0)
    assert forks and shared == alone and "15,006 URLs listed" in alone
    assert snapshot(tmp_path / "out0") == snapshot(tmp_path / "out20000")


def python_provider(folder, code):
    config = f'base_url = "{BASE}"\nproviders.rows = {{ type = "python", callable = "rows:rows" }}'
    return write_files(folder, {"rows.py": code, "sitemapng.toml": config})


def test_what_a_provider_closes_is_closed_though_workers_run(tmp_path):
    rows = """
        import fcntl, os, socket, subprocess

        def rows():
            helper = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
            ours, theirs = socket.socketpair()
            lock = open("rows.py")
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield from (f"/{number}" for number in range(70_000))
            assert open(f"/proc/self/task/{os.getpid()}/children").read().split()[1:]
            for each in (helper.stdin, ours, lock):
                each.close()
            # Each of these waits for as long as any process has the other end open.
            helper.wait()
            theirs.recv(1)
            fcntl.flock(open("rows.py"), fcntl.LOCK_EX)
    """
    sitemapng("dump", "out", cwd=python_provider(tmp_path, rows))
    assert len(urls(tmp_path / "out/sitemap.xml")) == 70_000


COUNTS_FORKS = """
    import os

    os.register_at_fork(before=lambda: open("forked", "w").close())

    def rows():
        return (f"/{number}" for number in range(40_000))
"""


@pytest.mark.parametrize("caller", ["command", "API", "MkDocs"])
def test_only_the_command_forks(tmp_path, caller):
    python_provider(tmp_path, COUNTS_FORKS)
    if caller == "command":
        sitemapng("dump", "site", cwd=tmp_path)
    elif caller == "API":
        code = "from sitemapng import *; Pipeline(load_config().replace(output='site')).dump()"
        run(sys.executable, "-c", code, cwd=tmp_path)
    else:
        options = {"providers": {"rows": {"type": "python", "callable": "rows:rows"}}}
        mkdocs(mkdocs_site(tmp_path, {"index.md": "Home"}, options))
    assert len(urls(tmp_path / "site/sitemap.xml")) >= 40_000
    assert (tmp_path / "forked").exists() == (caller == "command")
