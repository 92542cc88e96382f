import asyncio

import httpx2
import pytest

from tour.tools import web


@pytest.mark.parametrize(("message", "cause"), [("", "ReadError"), ("reset by peer", "reset by peer")])
def test_a_failed_request_always_names_a_cause(monkeypatch, message, cause):
    async def failing(*_):
        raise httpx2.ReadError(message)

    monkeypatch.setattr(web, "_follow_redirects", failing)
    with pytest.raises(web.FetchError, match=f"^the request failed: {cause}$"):
        asyncio.run(web.fetch("http://127.0.0.1/", web.public_or_named([])))
