"""MCP servers: credentials written into them, and tools whose server is not there."""

import re
from collections.abc import Iterator
from typing import Any

from mdagents.definitions import Entry
from mdagents.model import Agent, KeyPath, agent_dir, at_value, at_word, code
from mdagents.model.secrets import is_secret, masked
from mdagents.model.tools import api_name, server_of
from mdagents.rules.registry import AGENT, HANDOVER, WARNING, Fault, Faults, Handover

_BY_ENVIRONMENT = "remove this entry and set the variable outside: the server inherits it"
_BY_SHELL = (
    "let the server read its environment, or start it by a shell, "
    """as `command: sh` with `args: [-c, 'exec server "$VARIABLE"']`"""
)
# A delegation fills in `${VARIABLE}` only in headers.
_OUT_OF_THE_FILE = {
    "headers": "write `${VARIABLE}` there",
    "url": "put it in `headers` as `${VARIABLE}`, or define the server in .mcp.json and name it",
    "env": _BY_ENVIRONMENT,
}
_VARIABLE = re.compile(r"\$\{\w+(?:\}|:-)")
_SHELL = re.compile(r"(?:^|/)(?:ba|da|z)?sh$")


def _inline(agent: Agent) -> Iterator[tuple[int, str, dict[str, Any]]]:
    for index, item in enumerate(agent.mcpServers or ()):
        if isinstance(item, dict):
            yield from ((index, name, server) for name, server in item.items())


def _secrets(server: dict[str, Any]) -> Iterator[KeyPath]:
    for part in ("env", "headers"):
        values = server.get(part, {})
        yield from ((part, key) for key, text in values.items() if is_secret(key, text))
    args = server.get("args", [])
    yield from (("args", index) for index, word in enumerate(masked(args)) if word != args[index])
    yield from ((part,) for part in ("url", "command") if is_secret("", server.get(part, "")))


@AGENT.rule(WARNING, field="mcpServers")
def literal_secret(agent: Agent, entry: Entry) -> Faults:
    """An inline MCP server has what looks like a credential written out.

    Agent files get committed and shared. mdagents never prints the lines of an inline server.

    Fails:
        mcpServers:
          - docs:
              type: http
              url: https://example.org
              headers: {Authorization: Bearer abc123def456}
    Passes:
        mcpServers:
          - docs:
              type: http
              url: https://example.org
              headers: {Authorization: "Bearer ${TOKEN}"}
    """
    if entry.source.scope == "code":
        return  # Code gets its secrets from wherever it likes; they are not written in a file.
    for index, name, server in _inline(agent):
        for path in _secrets(server):
            message = f"the server {code(name)} has a secret written into its `{path[0]}`"
            advice = _OUT_OF_THE_FILE.get(str(path[0]), _BY_SHELL)
            remedy = f"{advice}; replace the secret if it was ever shared"
            yield Fault(at_value("mcpServers", index, name, *path), message, remedy)


def _variables(server: dict[str, Any]) -> Iterator[KeyPath]:
    command, args = server.get("command", ""), server.get("args", [])
    values: dict[KeyPath, str] = {("command",): command, ("url",): server.get("url", "")}
    values |= {("env", key): text for key, text in server.get("env", {}).items()}
    for index, word in enumerate(args):
        is_script = (
            index > 0 and _SHELL.search(command) and re.fullmatch("-[a-z]*c", args[index - 1])
        )
        if not is_script:
            values["args", index] = word
    return (
        path
        for path, text in values.items()
        if _VARIABLE.search(text.replace(agent_dir.WRITTEN, ""))
    )


@AGENT.rule(WARNING, field="mcpServers")
def unfilled_variable(agent: Agent, entry: Entry) -> Faults:
    """`${VARIABLE}` is in the `command`, `args`, `env` or `url` of an inline server.

    A delegation passes it on as that text. Only `run_agent()` fills it in.

    Fails:
        mcpServers:
          - docs: {command: docs-server, env: {TOKEN: "${TOKEN}"}}
    Passes:
        mcpServers:
          - docs: {command: docs-server}
    """
    for index, name, server in _inline(agent):
        for path in _variables(server):
            message = f"a delegation does not fill in `${{...}}` in the `{path[0]}` of {code(name)}"
            remedy = _OUT_OF_THE_FILE.get(str(path[0]), _BY_SHELL)
            yield Fault(at_value("mcpServers", index, name, *path), message, remedy)


@HANDOVER.rule(WARNING, field="tools")
def missing_server(handover: Handover, _: Entry) -> Faults:
    """`tools` names an MCP tool whose server is neither given to `options()` nor in `.mcp.json`.

    Fails:
        tools: mcp__docs__find
        $ python -c "import mdagents; mdagents.scan().options()"
    Passes:
        tools: mcp__docs__find
        $ python -c "import mdagents; mdagents.scan().options(mcp_servers={'docs': {}})"
    """
    if handover.servers is None:
        return
    present = [f"mcp__{api_name(name)}__" for name in (*handover.servers, *handover.agent.servers)]
    words = [w for w in handover.agent.tools or () if not f"{w}__".startswith(tuple(present))]
    missing = {server: word for word in reversed(words) if (server := server_of(word))}
    for server, word in missing.items():
        message = f"no MCP server {code(server)} is given, so the agent may go without its tools"
        remedy = "add the server to `mcp_servers=`, unless Claude Code's own settings have it"
        yield Fault(at_word(word, "tools"), message, remedy)
