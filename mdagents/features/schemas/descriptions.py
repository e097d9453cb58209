"""What the keys inside `hooks`, `mcpServers` and `permissions` mean. Only editors need this."""

from mdagents.features.schemas.values import Schema

_HOOKS = {
    "matcher": "What the hooks run for: names with | between them, or a JavaScript pattern.",
    "hooks": "The hooks to run.",
    "type": "The kind of hook.",
    "if": "One permission rule, such as Bash(rm *). The hook runs only for calls that match it.",
    "timeout": "The seconds after which the hook is stopped.",
    "statusMessage": "Text that is shown while the hook runs.",
    "once": "Whether the hook runs only once.",
    "async": "Whether it runs in the background, where it cannot stop a call.",
    "asyncRewake": "Whether it runs in the background, and wakes the model if it exits with 2.",
    "command": "The command to run. ${AGENT_DIR} is the folder of this file.",
    "args": "The command's arguments. With these, it runs without a shell.",
    "shell": "The shell that runs the command.",
    "onFailure": "Whether the call goes on or is blocked if the hook itself fails.",
    "rewakeMessage": "What the model is told when asyncRewake wakes it.",
    "rewakeSummary": "What the user is shown when asyncRewake wakes the model.",
    "prompt": "What the model is to judge.",
    "model": "The model that judges.",
    "continueOnBlock": "Whether the turn goes on after the hook has blocked.",
    "url": "The URL that the event is posted to.",
    "headers": "The headers of that request.",
    "allowedEnvVars": "The environment variables that the headers may use.",
    "server": "The MCP server that has the tool.",
    "tool": "The tool to call.",
    "input": "The tool's arguments.",
}
_SERVERS = {
    "type": "How the server is reached.",
    "timeout": "The milliseconds that a call may take.",
    "alwaysLoad": "Whether its tools are there from the start, without a search for them.",
    "command": "The program that is the server.",
    "args": "The program's arguments.",
    "env": "The program's environment variables.",
    "url": "Where the server is.",
    "headers": "The headers of each request. Write a secret as ${VARIABLE}.",
    "headersHelper": "A command that prints headers as JSON.",
    "oauth": "How to sign in to the server.",
    "clientId": "The id of the OAuth client.",
    "callbackPort": "The local port that the sign-in returns to.",
    "authServerMetadataUrl": "The https URL of the authorization server's metadata.",
    "scopes": "The scopes to ask for, with spaces between them.",
    "tools": "How the calls of single tools are approved.",
    "name": "The tool's name.",
    "permission_policy": "Whether its calls are allowed, asked about or denied.",
    "org_max_permission": "The most that the organization allows for it.",
}
_PERMISSIONS = {"deny": "Calls to refuse: a tool, an MCP name, Bash(command) or Edit(path)."}


def describe_keys(shapes: dict[str, Schema]) -> None:
    for name, shape in shapes.items():
        meanings = _HOOKS if "Hook" in name else _SERVERS | _PERMISSIONS
        for key, value in shape.get("properties", {}).items():
            value["description"] = meanings[key]
