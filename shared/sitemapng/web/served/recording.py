"""A provider's rows, kept so that a build can do without running the provider."""

from collections.abc import Iterator

from msgspec import msgpack
from zlib_ng import zlib_ng

from sitemapng.config import ProviderOptions
from sitemapng.contracts import Context, Provider
from sitemapng.model.entry import Entry
from sitemapng.registry import Instance
from sitemapng.stages.normalise import Normaliser

_FASTEST = 1
_decode = msgpack.Decoder(list[Entry]).decode


class Recording:
    """A provider that runs another once, and from then on repeats what that one gave."""

    def __init__(self, provider: Instance[Provider, ProviderOptions]) -> None:
        self._provider = provider
        self._blocks: list[bytes] | None = None

    def entries(self, context: Context) -> Iterator[Entry]:
        if self._blocks is not None:
            for block in self._blocks:
                yield from _decode(zlib_ng.decompress(block))
            return
        # Only clean entries can be encoded.
        clean = Normaliser(context, self._provider.common, f"provider '{self._provider.name}'")
        blocks = []
        for batch in clean.batches(self._provider.plugin.entries(context)):
            blocks.append(zlib_ng.compress(msgpack.encode(batch), _FASTEST))
            yield from batch
        self._blocks = blocks
