"""What holds for a conversation, as Claude Code itself reports it: settings, rules and skills."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from claude_agent_sdk import ClaudeSDKClient

from mdagents.model import Agent, code, listed
from mdagents.model.result import SubagentError
from mdagents.sdk.private import ask


class InForce(NamedTuple):
    # Merged from every source.
    settings: dict[str, Any]
    # By `allow`, `ask` and `deny`.
    rules: dict[str, list[str]]
    mode: str
    added_folders: list[str]
    # The description of each agent that loaded.
    agents: dict[str, str]


class Skill(NamedTuple):
    name: str
    title: str
    # Those with a `skills` or `commands` folder that may hold it, best first.
    folders: list[Path]
    is_from_plugin: bool


def _unexpected(error: Exception) -> SubagentError:
    return SubagentError(
        f"this Claude Code answers in a form that mdagents does not know ({code(repr(error))}), "
        "so a call cannot be held to the parent's limits; use the one that comes with the SDK"
    )


async def in_force_for(client: ClaudeSDKClient) -> InForce:
    info = await client.get_server_info() or {}
    settings, rules = await ask(client, "get_settings"), await ask(client, "list_permission_rules")
    try:
        return InForce(
            settings["effective"],
            {
                kind: [each["rule"] for each in rules["state"]["rules"] if each["behavior"] == kind]
                for kind in ("allow", "ask", "deny")
            },
            info["current_permission_mode"],
            [each["path"] for each in rules["state"]["workspaceDirectories"]],
            {each["name"]: each["description"] for each in info["agents"]},
        )
    except (KeyError, TypeError) as error:
        raise _unexpected(error) from error


async def _hooks_off_in(client: ClaudeSDKClient) -> str | None:
    """The setting or mode with which an agent's hooks do not run."""
    listing = await ask(client, "get_hooks_listing")
    try:
        policy = listing["policy"]
        switches = {
            "disableAllHooks": policy["allDisabled"] or policy["disabledByPolicy"],
            "allowManagedHooksOnly": policy["managedOnly"],
            "strictPluginOnlyCustomization": policy["pluginOnly"],
            "--bare": "bareMode" in listing,
            "--safe-mode": "safeMode" in listing,
        }
    except (KeyError, TypeError) as error:
        raise _unexpected(error) from error
    return next((name for name, is_on in switches.items() if is_on), None)


async def check_denials_hold(client: ClaudeSDKClient, agents: Iterable[Agent]) -> None:
    names = [agent.name for agent in agents if agent.capabilities.denials]
    if names and (switch := await _hooks_off_in(client)):
        raise SubagentError(
            f"`{switch}` turns hooks off, so the denials of {listed(names)} would not hold; "
            "turn hooks on, or move the rules to the options' `disallowed_tools`"
        )


async def skills_of(client: ClaudeSDKClient, projects: list[Path]) -> list[Skill]:
    """Those that a subagent can be given, the user's first as in Claude Code."""
    info = await client.get_server_info() or {}
    try:
        dialog = (await ask(client, "get_skills_dialog"))["skills"]
        has_plugins = any(each["source"] == "plugin" for each in dialog)
        plugins = (await ask(client, "reload_plugins"))["plugins"] if has_plugins else []
        folders = {
            "user": [Path(info["user_output_styles_dir"]).parent],
            "project": [root / ".claude" for root in projects],
        }
        skills = []
        for each in sorted(dialog, key=lambda each: each["source"] != "user"):
            name, source = each["name"], each["source"]
            own = [Path(p["path"]) for p in plugins if name.startswith(f"{p['name']}:")]
            if each["state"] in ("on", "name-only"):
                is_from_plugin = source == "plugin"
                places = own if is_from_plugin else folders.get(source, [])
                skills.append(Skill(name, each["display_name"], places, is_from_plugin))
        return skills
    except (KeyError, TypeError) as error:
        raise _unexpected(error) from error
