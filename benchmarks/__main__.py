import os
import platform
import sys
from importlib import import_module

NAMES = ("dump", "scale", "hosts", "git", "crawl", "serve")

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"unknown benchmark {', '.join(unknown)}: choose from {', '.join(NAMES)}")
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in sys.argv[1:] or NAMES:
    print(flush=True)
    import_module(f"benchmarks.{name}").main()
