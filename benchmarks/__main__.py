import compileall
import os
import platform
import sys
from importlib import import_module
from pathlib import Path

NAMES = (
    "shop", "dump", "rows", "folder", "scale", "hosts", "growth", "git", "crawl", "serve", "audit",
)  # fmt: skip

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"unknown benchmark {', '.join(unknown)}: choose from {', '.join(NAMES)}")
# pip compiles what it installs, but not an editable checkout.
for package in ("shared", "mkdocs_sitemapng", "pelican_sitemapng"):
    compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in sys.argv[1:] or NAMES:
    print(flush=True)
    import_module(f"benchmarks.{name}").main()
