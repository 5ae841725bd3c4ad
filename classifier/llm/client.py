"""One call to an address, through the `openai` package."""

import asyncio
import ssl
from contextlib import aclosing
from typing import Any

from classifier.llm.endpoints import Address
from classifier.llm.responses import (
    Failure,
    NoConnectionError,
    Outcome,
    PassingError,
    StopError,
    TimedOutError,
    read_response,
)

MAX_RESPONSE_BYTES = 2**21
_KEPT_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
}
# A stand-in for a key, such as "none" or "ollama", is an ordinary word in a reply too.
_MIN_SECRET = 8


class Client:
    """Sends to one address and no other, with its key and nothing from the OPENAI_* variables."""

    def __init__(self, address: Address, timeout: float) -> None:
        import openai

        if address.needs_key_again:
            raise StopError(
                f"The key of {address.url} cannot be read, since the installation's secret key has "
                "changed: an admin of the installation must enter it again."
            )
        self._address, self._timeout = address, timeout
        self._http = openai.DefaultAsyncHttpxClient(
            follow_redirects=False,
            # A proxy would take a local server's texts off the machine.
            trust_env=not address.is_local,
            event_hooks={"request": [self._set_headers]},
        )
        self._openai = openai.AsyncOpenAI(
            base_url=address.url,
            api_key="set by the hook",
            max_retries=0,
            timeout=None,
            http_client=self._http,
        )

    async def call(self, body: dict[str, Any]) -> Outcome:
        """Return the outcome of one request, or raise an error of `responses`."""
        import httpx2
        import openai

        try:
            # On the whole call, since a server that hangs may go on sending spaces.
            async with asyncio.timeout(self._timeout):
                status, headers, content = await self._post(body)
        except openai.APIStatusError as error:
            status, headers, content = (
                error.status_code,
                error.response.headers,
                error.response.content,
            )
        except TimeoutError:
            raise TimedOutError(f"No reply came within {self._timeout:g} seconds.") from None
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            raise self._explain(error) from None
        if len(content) > MAX_RESPONSE_BYTES:
            return Outcome(failure=Failure.BROKEN, detail="It is larger than 2 MB.")
        text, key = content.decode(errors="replace"), self._address.key or ""
        text = text.replace(key, "(the key)") if len(key) >= _MIN_SECRET else text
        return read_response(status, headers, text, body["messages"])

    async def close(self) -> None:
        await self._http.aclose()

    async def _post(self, body: dict[str, Any]) -> tuple[int, Any, bytes]:
        import httpx2

        # The package's typed call takes seconds to import, and trusts the shape of a response.
        response = await self._openai.post(
            "/chat/completions", body=body, cast_to=httpx2.Response, stream=True
        )
        async with aclosing(response):
            content = bytearray()
            async for piece in response.aiter_bytes():
                content += piece
                if len(content) > MAX_RESPONSE_BYTES:
                    break
            return response.status_code, response.headers, bytes(content)

    async def _set_headers(self, request: Any) -> None:
        """Drop what the package adds from the environment, which can hold another server's key."""
        for name in {*request.headers} - _KEPT_HEADERS:
            del request.headers[name]
        if self._address.key:
            request.headers["Authorization"] = f"Bearer {self._address.key}"

    def _explain(self, error: BaseException | None) -> PassingError:
        import httpx2

        causes = []
        while error:
            causes.append(error)
            error = error.__cause__ or error.__context__
        url = self._address.url
        if any(isinstance(one, ssl.SSLCertVerificationError) for one in causes):
            return NoConnectionError(f"The certificate of {url} is not trusted.")
        if any(isinstance(one, ssl.SSLError) for one in causes):
            return NoConnectionError(
                f"No secure connection to {url} came about: it may need http://."
            )
        if any(isinstance(one, httpx2.ConnectError) for one in causes):
            return NoConnectionError(
                f"Nothing answers at {url}: check the address, and that its server is running."
            )
        return PassingError(f"The connection to {url} broke off.")
