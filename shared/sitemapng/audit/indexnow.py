"""Tell IndexNow of the URLs that a deployment added, changed or removed."""

import time
from collections.abc import Callable, Iterator

from msgspec import Struct, json

from sitemapng.audit.comparing import Diff
from sitemapng.model.display import for_display
from sitemapng.model.problems import SitemapError, plural
from sitemapng.model.urls import BaseUrl, UrlError, clean_url, host_of, origin_of
from sitemapng.net.http import HttpClient, HttpError
from sitemapng.net.policy import Retries

# IndexNow's own limit.
MAX_URLS_OF_A_REQUEST = 10_000
_RETRIES = Retries(4, first_pause=2)
_MAX_KEY_FILE_BYTES = 1_024
_SUCCESSES = {200: "accepted", 202: "accepted; the key has yet to be verified"}
_REFUSALS = {
    400: "it could not read the request. Check the endpoint's address",
    403: "it could not verify the key. Check that no firewall blocks robots from the key file",
    422: "the URLs are not on the key's host or below its folder. Check the base URL",
    429: "there are too many requests. Try again later",
}


class IndexNowRequest(Struct, frozen=True, rename="camel"):
    """The body of one request."""

    host: str
    key: str
    key_location: str
    url_list: list[str]


class Submission:
    """The requests for one diff. Making one sends nothing."""

    def __init__(self, diff: Diff, key: str, base_url: str | None) -> None:
        urls = sorted(set(map(_clean, (*diff.added, *diff.changed, *diff.removed))))
        self.batches: list[IndexNowRequest] = []
        self.count = 0
        # The key covers only its own folder, and one URL outside it would void a whole request.
        self.outside: list[str] = []
        if not urls:
            return
        base = BaseUrl(base_url or _only_origin(urls))
        self.outside = [url for url in urls if base.below(url) is None]
        urls = [url for url in urls if base.below(url) is not None]
        if not urls:
            raise SitemapError(f"none of the URLs is below {base.url}: check the base URL")
        self.count = len(urls)
        self.batches = [
            IndexNowRequest(
                base.host, key, f"{base.url}{key}.txt", urls[at : at + MAX_URLS_OF_A_REQUEST]
            )
            for at in range(0, len(urls), MAX_URLS_OF_A_REQUEST)
        ]


class IndexNow:
    """One endpoint. `tell` gets a line for each pause and each answer."""

    def __init__(
        self,
        endpoint: str,
        tell: Callable[[str], None],
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        try:
            self.endpoint = clean_url(endpoint)
        except UrlError as error:
            raise SitemapError(f"the endpoint cannot be {for_display(endpoint)}: {error}") from None
        self._tell = tell
        self._sleep = sleep

    def send(self, submission: Submission, wait_for_key: int = 0) -> None:
        """Send every batch, once the key is live. A deployment may take `wait_for_key` seconds."""
        if submission.batches:
            self._await_key(submission.batches[0], wait_for_key)
        sent = 0
        for batch in submission.batches:
            status, cause = self._post(batch)
            if status not in _SUCCESSES:
                raise SitemapError(
                    f"{self.endpoint} {cause}. {sent:,} of {plural(submission.count, 'URL')} had "
                    "been sent before that."
                )
            sent += len(batch.url_list)
            self._tell(f"{plural(len(batch.url_list), 'URL')}: {status}, {_SUCCESSES[status]}.")

    def _await_key(self, batch: IndexNowRequest, seconds: int) -> None:
        pauses = _pauses_within(seconds)
        while cause := _key_fault(batch):
            if (pause := next(pauses, None)) is None:
                raise SitemapError(
                    f"the key is not live at {batch.key_location}: {cause}. Nothing was sent. Set "
                    "indexnow_key, then build and deploy the site first. If the site is under a "
                    "sub-path, pass --base-url. If the deployment is slow, pass --wait."
                )
            self._pause(pause, f"The key is not live yet: {cause}")

    def _post(self, batch: IndexNowRequest) -> tuple[int | None, str]:
        """The final status, if there was an answer, and its explanation."""
        client = HttpClient(_RETRIES, pause=self._pause_for_endpoint)
        try:
            with client.request(self.endpoint, json.encode(batch)) as response:
                return response.status, f"answered {response.status}: {_explain(response.status)}"
        except HttpError as error:
            if error.status is None:
                return None, f"did not answer: {error.cause}"
            return error.status, f"failed, because {error.cause}: {_explain(error.status)}"

    def _pause_for_endpoint(self, seconds: float, status: int | None) -> None:
        outcome = f"answered {status}" if status else "did not answer"
        self._pause(seconds, f"The endpoint {outcome}")

    def _pause(self, seconds: float, reason: str) -> None:
        self._tell(f"{reason}. Trying again in {seconds:.0f} s.")
        self._sleep(seconds)


def _clean(url: str) -> str:
    try:
        return clean_url(url)
    except UrlError as error:
        raise SitemapError(f"'{for_display(url)}' cannot be submitted: {error}") from None


def _only_origin(urls: list[str]) -> str:
    first, *others = sorted(set(map(origin_of, urls)))
    if others:
        raise SitemapError(
            f"the URLs belong to both {first}/ and {others[0]}/. Choose one site with --base-url."
        )
    return first


def _key_fault(batch: IndexNowRequest) -> str | None:
    try:
        with HttpClient().open(batch.key_location, lambda url: host_of(url) == batch.host) as body:
            content = body.read(_MAX_KEY_FILE_BYTES)
    except HttpError as error:
        return error.cause
    is_key = content.decode("utf-8-sig", errors="replace").strip() == batch.key
    return None if is_key else "the file holds something other than the key"


def _pauses_within(seconds: float) -> Iterator[float]:
    attempt = 0
    while seconds > 0:
        yield min(pause := _RETRIES.pause(attempt), seconds)
        seconds -= pause
        attempt = min(attempt + 1, _RETRIES.count - 1)


def _explain(status: int) -> str:
    if status >= 500:
        return "the service is failing. Try again later"
    return _REFUSALS.get(
        status, "that is not an IndexNow status code. Check the endpoint's address"
    )
