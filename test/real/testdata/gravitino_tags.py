"""Tags a schema through Gravitino's Python client, and prints what a table in it then has."""

import json
import sys

from gravitino import GravitinoClient, NameIdentifier
from gravitino.auth.auth_data_provider import AuthDataProvider


class Bearer(AuthDataProvider):
    def __init__(self, token: str):
        self.token = token

    def has_token_data(self) -> bool:
        return True

    def get_token_data(self) -> bytes:
        return f"Bearer {self.token}".encode()

    def close(self) -> None:
        """There is nothing to release."""


url, metalake, token = sys.argv[1:]
client = GravitinoClient(uri=url, metalake_name=metalake, auth_data_provider=Bearer(token))
client.create_tag("pii", "People", {})
catalog = client.load_catalog("lake")
catalog.as_schemas().load_schema("sales").supports_tags().associate_tags(["pii"], [])
table = catalog.as_table_catalog().load_table(NameIdentifier.of("sales", "orders"))
tags = table.supports_tags().list_tags_info()
print(json.dumps([[tag.name(), tag.inherited()] for tag in tags]))
