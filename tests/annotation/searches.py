"""Following a search from page to page, as a browser does."""

import html
import re


def searched(client, path, query=None, *, goes_on=r'content="0; url=([^"]+)"'):
    """Return the text of the page on which a search stops. It must take more than one."""
    pages = [client.get(path, query).text]
    while found := re.search(goes_on, pages[-1]):
        pages.append(client.get(path + html.unescape(found[1])).text)
    assert len(pages) > 1
    return pages[-1]
