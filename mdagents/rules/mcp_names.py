"""The MCP servers and tools that an agent names, against those that are around it."""

import re

from mdagents.definitions import Entry
from mdagents.model import at_value, at_word, code, listed
from mdagents.model.denials import rules_of
from mdagents.model.spelling import bare, intended, suggest
from mdagents.model.surroundings import ServerTools
from mdagents.model.tools import api_name, covering, name_of
from mdagents.rules.registry import BLOCKING, DENIAL, SURROUNDINGS, WARNING, Fault, Faults, Placed


def _servers(placed: Placed) -> ServerTools:
    inline = [api_name(name) for name, server in placed.agent.servers.items() if server]
    return {**placed.around.servers, **dict.fromkeys(inline)}


def _parts(word: str, servers: ServerTools) -> tuple[str, str] | None:
    """The server and the tool, if the word names one of these servers."""
    server = next((s for s in servers if f"{word}__".startswith(f"mcp__{s}__")), None)
    return None if server is None else (server, word.removeprefix(f"mcp__{server}")[2:])


def _slip_of(name: str, known: frozenset[str]) -> str | None:
    """`db2` is no slip of `db1`: it is another one."""
    guess = intended(name, known)
    is_sibling = guess and re.findall(r"\d+", name) != re.findall(r"\d+", guess)
    return None if is_sibling else guess


def _meant(word: str, servers: ServerTools) -> str | None:
    """The name that this word just misses."""
    if parts := _parts(word, servers):
        server, tool = parts
        tools = frozenset(servers[server] or ())
        guess = None if tool in ("", "*", *tools) else _slip_of(tool, tools)
        return guess and f"mcp__{server}__{guess}"
    written, separator, tool = word.removeprefix("mcp__").partition("__")
    if guess := _slip_of(written, frozenset(servers)):
        return f"mcp__{guess}{separator}{tool}"
    for server in sorted(servers, key=len, reverse=True) if not separator else ():
        start, rest = written[: len(server) + 1], written[len(server) + 1 :]
        if rest and start.endswith("_") and bare(start) == bare(server):
            return f"mcp__{server}__{rest}"
    return None


def _mcp_words(words: list[str] | None) -> list[str]:
    return [word for word in dict.fromkeys(words or ()) if word.startswith("mcp__")]


def _denies_something(_: Placed, entry: Entry) -> bool:
    return "disallowedTools" in entry.fields or "permissions" in entry.fields


def _lists_mcp_tools(_: Placed, entry: Entry) -> bool:
    return "mcp_" in str(entry.fields["tools"])


@DENIAL.rule(BLOCKING, when=_denies_something)
def misspelled_mcp_denial(placed: Placed, _: Entry) -> Faults:
    """A denial just misses the name of an MCP server or tool, so the agent would keep it.

    That is in `disallowedTools` or in `permissions.deny`.

    Fails:
        disallowedTools: mcp__DB__drop
        ==> .mcp.json <==
        {"mcpServers": {"db": {"command": "db-server"}}}
    Passes:
        disallowedTools: mcp__db__drop
        ==> .mcp.json <==
        {"mcpServers": {"db": {"command": "db-server"}}}
    """
    agent = placed.agent
    places = [(at_word(w, "disallowedTools"), w) for w in _mcp_words(agent.disallowedTools)]
    for index, rule in enumerate(rules_of(agent.permissions)):
        if rule.startswith("mcp__"):
            places.append((at_value("permissions", "deny", index), name_of(rule)))
    words = {word for _where, word in places}
    for where, word in places:
        if (meant := _meant(word, _servers(placed))) and covering(meant).isdisjoint(words):
            message = f"{code(word)} matches no tool here, so it denies nothing"
            yield Fault(where, message, f"did you mean {code(meant)}?")


@SURROUNDINGS.rule(WARNING, field="tools", when=_lists_mcp_tools)
def unknown_mcp_tool(placed: Placed, _: Entry) -> Faults:
    """`tools` just misses a server's name, or names a tool that an in-process server lacks.

    No server is started, so only those made by `create_sdk_mcp_server` have known tools.

    Fails:
        tools: Read, mcp__trackr__find
        ==> .mcp.json <==
        {"mcpServers": {"tracker": {"command": "tracker"}}}
    Passes:
        tools: Read, mcp__tracker__find
        ==> .mcp.json <==
        {"mcpServers": {"tracker": {"command": "tracker"}}}
    """
    words = _mcp_words(placed.agent.tools)
    for word in words:
        servers = _servers(placed)
        server, tool = _parts(word, servers) or ("", "")
        message = f"there is no tool {code(word)} here, so the agent goes without it"
        if meant := _meant(word, servers):
            if covering(meant).isdisjoint(words):
                yield Fault(at_word(word, "tools"), message, f"did you mean {code(meant)}?")
        elif (tools := servers.get(server)) and tool not in ("", "*", *tools):
            yield Fault(at_word(word, "tools"), message, f"{code(server)} has {listed(tools)}")


@SURROUNDINGS.rule(WARNING, field="mcpServers")
def unknown_server(placed: Placed, _: Entry) -> Faults:
    """`mcpServers` names a server that is not in `.mcp.json`, the user's own or the options.

    Fails:
        mcpServers: [trackr]
        ==> .mcp.json <==
        {"mcpServers": {"tracker": {"command": "tracker"}}}
    Passes:
        mcpServers: [tracker]
        ==> .mcp.json <==
        {"mcpServers": {"tracker": {"command": "tracker"}}}
    """
    for index, name in enumerate(placed.agent.mcpServers or ()):
        if not isinstance(name, str) or name.startswith(("plugin:", "claude.ai ")):
            continue
        if api_name(name) not in (servers := placed.around.servers):
            guess = suggest(name, frozenset(servers))
            remedy = (
                "define it in `.mcp.json`, or in `mcp_servers=` where the options leave that out"
            )
            yield Fault(
                at_value("mcpServers", index),
                f"no MCP server {code(name)} is found, so the agent goes without it",
                f"did you mean {code(guess)}?" if guess else remedy,
            )
