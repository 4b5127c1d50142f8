"""What a browser with an empty cache downloads to show the overview."""

import re
from urllib.parse import urljoin

from bench.pages.timing import AS_A_BROWSER
from bench.server import Server

OVERVIEW = "/apis/verify"


def transferred_bytes(server: Server) -> dict[str, int]:
    """The compressed bodies, by file name."""
    assets = set(re.findall(r'"(/assets/[^"]+\.\w+)"', server.fetch(OVERVIEW).decode()))
    for stylesheet in [path for path in assets if path.endswith(".css")]:
        for address in re.findall(r'url\("([^#"]+)"\)', server.fetch(stylesheet).decode()):
            assets.add(urljoin(stylesheet, address))
    paths = {"HTML": OVERVIEW} | {f"`{path.rpartition('/')[2]}`": path for path in sorted(assets)}
    return {name: len(server.fetch(path, headers=AS_A_BROWSER)) for name, path in paths.items()}
