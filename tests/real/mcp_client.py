"""Lists and calls the settings tool with the official MCP SDK. The arguments start the server."""

import asyncio
import json
import os
import sys
from typing import Any

from mcp import ClientSession, StdioServerParameters, stdio_client, types


async def fill_in(context: Any, params: Any) -> types.ElicitResult:
    """Answers each form as a person who wants every row."""
    content: dict[str, Any] = {"decision": "Apply all", "confirm": "yes"}
    wanted = params.requested_schema["properties"]
    return types.ElicitResult(action="accept", content={name: content[name] for name in wanted})


async def main() -> None:
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
    async with (
        stdio_client(server) as (read, write),
        ClientSession(read, write, elicitation_callback=fill_in) as session,
    ):
        await session.initialize()

        async def call(**arguments: Any) -> Any:
            result: Any = await session.call_tool("settings", arguments)
            return json.loads(result.content[0].text)

        found = await call(action="search", query="theme")
        changes = [{"key": "theme", "value": "dark"}, {"key": "telemetry", "value": True}]
        card = await call(action="propose", changes=changes, reason="To try it.")
        summary = {
            "tools": [tool.name for tool in (await session.list_tools()).tools],
            "prompts": [prompt.name for prompt in (await session.list_prompts()).prompts],
            "found": found["settings"][0]["key"],
            "outcomes": [row["outcome"] for row in card["rows"]],
        }
    print(json.dumps(summary))


asyncio.run(main())
