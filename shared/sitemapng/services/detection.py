"""Which service a build runs on. Nothing in a folder tells, but each service sets a variable."""

import os
from pathlib import Path

from sitemapng.services.cloudflare import CloudflarePages, CloudflareWorkers
from sitemapng.services.netlify import Netlify, NetlifyFiles
from sitemapng.services.service import Service
from sitemapng.services.vercel import Vercel

SERVICES: dict[str, type[Service]] = {
    "CF_PAGES": CloudflarePages,
    "WORKERS_CI": CloudflareWorkers,
    "NETLIFY": Netlify,
    "VERCEL": Vercel,
}


def service_for(folder: Path | None) -> Service:
    found = (service for variable, service in SERVICES.items() if os.environ.get(variable))
    return next(found, NetlifyFiles)(folder)
