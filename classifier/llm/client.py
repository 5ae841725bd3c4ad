"""One call to an address."""

import asyncio
import ssl
from typing import TYPE_CHECKING, Any

import orjson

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

if TYPE_CHECKING:
    import httpx2

MAX_RESPONSE_BYTES = 2**21
# A stand-in for a key, such as "none" or "ollama", is an ordinary word in a reply too.
_MIN_SECRET = 8


class Client:
    """Sends to one address, with its key, and follows no redirect."""

    def __init__(self, address: Address, timeout: float) -> None:
        import httpx2

        if address.needs_key_again:
            raise StopError(
                f"The key of {address.url} cannot be read, since the installation's secret key has "
                "changed: an admin of the installation must enter it again."
            )
        self._address, self._timeout = address, timeout
        self._url = httpx2.URL(f"{address.url}/chat/completions")
        self._headers = {"Accept": "application/json", "Content-Type": "application/json"}
        if address.key:
            self._headers["Authorization"] = f"Bearer {address.key}"
        # Reading the certificates takes as long as 20 calls. Without TLS, none is trusted.
        is_plain = self._url.scheme == "http"
        self._tls = (
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else httpx2.create_ssl_context()
        )
        # One for each call at once, since a shared pool checks all its connections at every call.
        self._idle: list[httpx2.AsyncClient] = []

    async def call(self, body: dict[str, Any]) -> Outcome:
        """Return the outcome of one request, or raise an error of `responses`."""
        import httpx2

        line = self._idle.pop() if self._idle else self._new_line()
        try:
            # On the whole call, since a server that hangs may go on sending spaces.
            async with asyncio.timeout(self._timeout):
                response, content = await self._post(line, body)
        except TimeoutError:
            raise TimedOutError(f"No reply came within {self._timeout:g} seconds.") from None
        except (httpx2.RequestError, ssl.SSLError) as error:
            raise self._explain(error) from None
        finally:
            self._idle.append(line)
        if len(content) > MAX_RESPONSE_BYTES:
            return Outcome(failure=Failure.BROKEN, detail="It is larger than 2 MB.")
        text, key = content.decode(errors="replace"), self._address.key or ""
        text = text.replace(key, "(the key)") if len(key) >= _MIN_SECRET else text
        return read_response(response.status_code, response.headers, text, body["messages"])

    async def close(self) -> None:
        """Close the connections, once no call is under way."""
        while self._idle:
            await self._idle.pop().aclose()

    def _new_line(self) -> "httpx2.AsyncClient":
        import httpx2

        return httpx2.AsyncClient(
            headers=self._headers,
            verify=self._tls,
            follow_redirects=False,
            timeout=None,
            # A proxy would take a local server's texts off the machine.
            trust_env=not self._address.is_local,
        )

    async def _post(
        self, line: "httpx2.AsyncClient", body: dict[str, Any]
    ) -> "tuple[httpx2.Response, bytearray]":
        async with line.stream("POST", self._url, content=orjson.dumps(body)) as response:
            content = bytearray()
            async for piece in response.aiter_bytes():
                content += piece
                if len(content) > MAX_RESPONSE_BYTES:
                    break
            return response, content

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
