"""Loads tables through PyIceberg, with and without credentials, and prints which loads were allowed."""

import json
import sys

from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import ForbiddenError


def loads(url: str, user: str, table: str, delegation: str) -> bool:
    settings = {"header.X-Iceberg-Access-Delegation": delegation, "py-io-impl": "pyiceberg.io.fsspec.FsspecFileIO"}
    catalog = RestCatalog("lake", uri=url, token=user, **settings)
    try:
        catalog.load_table(table)
    except ForbiddenError:
        return False
    return True


url, table, *users = sys.argv[1:]
print(json.dumps({user: [loads(url, user, table, way) for way in ("", "vended-credentials")] for user in users}))
