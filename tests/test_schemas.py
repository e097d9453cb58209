"""The JSON Schemas take what the loader takes, and offer editors the known values."""

import json
import re
import subprocess
import sys
import tomllib
from copy import deepcopy
from functools import reduce
from operator import getitem

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from regress import Regex

import mdagents
from mdagents.cli.arguments import COMMANDS
from mdagents.features.schemas import SCHEMAS, json_schema
from mdagents.model import FIELDS, hook_shapes, host, server_shapes
from mdagents.registered import RULES
from support.files import CASES, FIXTURES, ROOT, agent, scanned, write
from support.in_memory import read
from support.schemas import accepts, blocking, frontmatter_of, markdown

FOR_WRITING = ("frontmatter", "part", "settings", "pyproject", "holodeck")
# These judge the words in a value, which takes the settings or a guess at what was meant.
ABOUT_WORDS = {
    *("ambiguous-tool", "negated-tool", "pattern-grants-whole-tool", "unknown-denied-tool"),
    *("misspelled-matcher", "invalid-matcher", "invalid-condition", "invalid-denial"),
    "misspelled-model",
}
# These judge the text of a file, of which a schema sees only the data.
ABOUT_TEXT = {
    *("duplicate-key", "swallowed-field", "field-below-fence", "cut-by-comment", "commented-tool"),
    *("yaml-marker", "not-utf8"),
}

LEAST = {"name": "reviewer", "description": "Reviews code."}
COMMAND = {"type": "command", "command": "exit 2"}
HOOKS = [
    COMMAND | {"if": "Bash(rm *)", "timeout": 1.5, "args": ["a"], "shell": "bash", "async": False},
    {"type": "agent", "prompt": "Judge it.", "model": "haiku", "continueOnBlock": True},
    {"type": "http", "url": "https://example.org", "headers": {"A": "b"}, "onFailure": "block"},
    {"type": "mcp_tool", "server": "docs", "tool": "find", "input": {"a": [1]}},
]
OAUTH = {"callbackPort": 80, "authServerMetadataUrl": "https://example.org", "scopes": "a"}
REMOTE = {"type": "sse", "url": "https://example.org", "oauth": OAUTH, "tools": [{"name": "a"}]}
NESTED = [
    *({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}} for hook in HOOKS),
    {"hooks": {"Stop": [{"hooks": [COMMAND]}]}},
    {"mcpServers": ["docs", {"a": {"command": "a", "args": ["b"], "env": {"A": "b"}}}]},
    {"mcpServers": [{"a": REMOTE | {"timeout": 5}}]},
    {"permissions": {"deny": ["Bash(git push *)"]}, "variables": {"tenant": None}},
]
SETTINGS = tomllib.loads(
    re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text("utf-8"))[0]
)["tool"]["mdagents"]
HOLODECK = {
    "agents": {"a": {"description": "Helps.", "prompt": "Help.", "tools": ["Read"]}},
    "disallowed_tools": ["Bash"],
}

WORDS = [
    *(
        "",
        " ",
        "\\n",
        "n",
        "\\",
        "a",
        "a b",
        "a:b",
        "-a",
        "__proto__",
        "a\tb",
        "é",
        "a" * 256,
        "a" * 257,
    ),
    *("0", "3", "007", "-1", "1.5", "99999", "100000", "9" * 17, "true", "True", "false"),
    *("High", "max", "sonnet", "Opus", "sonet", "red", "teal", "plan", "Plan", "user", "worktree"),
    *("*", "Read", "Read, Grep", "Bash(rm *)", "Read(a)", "Read(*)", "mcp__docs__*", "mcp__*"),
    *("command", "prompt", "http", "stdio", "block", "https://example.org", "first", "name-style"),
    "unknown-key",
]
SCALARS = [*WORDS, True, False, 0, 1, -1, 1.5, 65536, 99_999, 100_000, 2**53 - 1, 2**53]
KEYS = ["a", "x-a", "1a", "a b", "é", "tags", "allow", "deny", "Stop", "stop", "subagents"]


def any_value(*, with_null=True):
    scalars = st.sampled_from([*SCALARS, None] if with_null else SCALARS)
    tables = st.dictionaries(st.sampled_from(KEYS), scalars, max_size=2)
    return st.one_of(scalars, st.lists(scalars, max_size=2), tables)


def places(data, path=()):
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield (*path, key)
            yield from places(data[key], (*path, key))


@st.composite
def changed(draw, originals, keys, values):
    """One of the originals, with a value replaced or removed, or with one more key."""
    data = deepcopy(draw(st.sampled_from(originals)))
    *path, key = draw(st.sampled_from(list(places(data))))
    holder, change = reduce(getitem, path, data), draw(st.sampled_from(["set", "add", "remove"]))
    if change == "remove":
        del holder[key]
    else:
        is_new = change == "add" and isinstance(holder, dict)
        holder[draw(st.sampled_from(keys)) if is_new else key] = draw(values)
    return data


def as_toml(value):
    if isinstance(value, dict):
        pairs = (f"{json.dumps(key)} = {as_toml(each)}" for key, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def blocking_in_settings(data, file="mdagents.toml"):
    write(file, "\n".join(f"{json.dumps(key)} = {as_toml(each)}" for key, each in data.items()))
    return blocking(scanned(agent("tools: Read"))) - {r for r in RULES if r.startswith("policy-")}


def blocking_in_file(text, file="reviewer.md"):
    """Without other files, so no base is looked for."""
    reading = read(text.encode(), file)
    found = [f for each in (*reading.definitions, *reading.parts) for f in each.findings]
    return {finding.rule for finding in (*reading.findings, *found) if finding.blocking}


def assert_agreement(name, data, rules):
    if not rules:
        assert accepts(name, data), data
    elif rules - ABOUT_WORDS - ABOUT_TEXT:
        assert not accepts(name, data), (data, rules)


def subschemas(schema):
    for path in places(schema):
        if isinstance(found := reduce(getitem, path, schema), dict):
            yield path, found


def offered(name, *path):
    """The values that an editor finds for the key at this path, or for its items."""
    value = reduce(getitem, path, json_schema(name))
    return {each for _, part in subschemas([value]) for each in part.get("enum", ())}


@pytest.mark.parametrize("name", SCHEMAS)
def test_command_prints_a_valid_schema(cli, name):
    schema = json.loads(cli("schema", name).out)
    Draft202012Validator.check_schema(schema)
    assert schema == json_schema(name)


def test_command_offers_every_schema():
    assert set(COMMANDS["schema"].flags["name"]["choices"]) == set(SCHEMAS)


@pytest.mark.parametrize("name", FOR_WRITING)
def test_every_key_has_a_description(name):
    tables = [found for path, found in subschemas(json_schema(name)) if path[-1] == "properties"]
    assert tables
    assert [key for table in tables for key in table if not table[key].get("description")] == []


@pytest.mark.parametrize("name", FOR_WRITING)
def test_patterns_mean_the_same_to_javascript(name):
    patterns = {
        found["pattern"] for _, found in subschemas(json_schema(name)) if "pattern" in found
    }
    assert patterns
    for pattern in patterns:
        theirs = [word for word in WORDS if Regex(pattern, "u").find(word)]
        assert theirs == [word for word in WORDS if re.search(pattern, word)], pattern


def test_editors_are_offered_the_known_values():
    assert offered("frontmatter", "properties", "tools") == host.SUBAGENT_TOOLS
    assert offered("frontmatter", "properties", "disallowedTools") > host.TOOLS
    assert offered("frontmatter", "properties", "model") == host.MODEL_NAMES
    assert offered("frontmatter", "properties", "effort") == set(host.EFFORTS)
    assert offered("part", "properties", "color") == set(host.COLORS)
    assert offered("holodeck", "$defs", "HoloDeckAgent", "properties", "tools") >= {"Read"}
    assert offered("settings", "$defs", "Policy", "properties", "models") == host.MODEL_NAMES


def test_exactly_the_rules_that_can_be_ignored_are_offered():
    ignorable = offered("settings", "properties", "ignore")
    assert blocking_in_settings({"ignore": sorted(ignorable)}) == set()
    assert {RULES[rule].verdict.severity for rule in RULES.keys() - ignorable} == {"error"}


@pytest.mark.parametrize("file", CASES)
def test_schema_agrees_with_the_loader_on_each_case(file):
    path = write(f"team/{file}", (FIXTURES / "cases/files" / file).read_bytes())
    catalog, data = mdagents.scan("team"), frontmatter_of(path)
    if accepts("frontmatter", data):
        assert not catalog.documentation
        assert blocking(catalog) <= ABOUT_WORDS | ABOUT_TEXT
    else:
        assert catalog.documentation or blocking(catalog)


@pytest.mark.parametrize("field", sorted(FIELDS))
def test_schema_agrees_with_the_loader_on_each_scalar_in_each_field(field):
    for value in (*SCALARS, None, 3.0, [], {}):
        data = LEAST | {field: value}
        assert_agreement("frontmatter", data, blocking_in_file(markdown(data)))


@given(st.dictionaries(st.sampled_from([*sorted(FIELDS), *KEYS]), any_value(), max_size=2))
def test_schemas_agree_with_the_loader_on_any_fields(fields):
    assert_agreement("frontmatter", LEAST | fields, blocking_in_file(markdown(LEAST | fields)))
    fields.pop("name", None)
    assert_agreement("part", fields, blocking_in_file(markdown(fields), "_rules.md"))


@given(changed(NESTED, [*sorted(hook_shapes.KEYS | server_shapes.KEYS), *KEYS], any_value()))
def test_schema_agrees_with_the_loader_inside_hooks_servers_and_permissions(fields):
    assert_agreement("frontmatter", LEAST | fields, blocking_in_file(markdown(LEAST | fields)))


@given(changed([HOLODECK], ["model", "prompt_file", "maxTurns", "-a", *KEYS], any_value()))
def test_holodeck_schema_agrees_with_the_loader(claude):
    data = {"name": "lead", "claude": claude}
    assert_agreement("holodeck", data, blocking(scanned(json.dumps(data), "agent.json")))


SETTING_KEYS = ["effort", "max-turns", "max_turns", "disallowed-tools", "enabled", "hooks", *KEYS]


@given(changed([SETTINGS], SETTING_KEYS, any_value(with_null=False)))
def test_settings_schemas_agree_with_the_loader(table):
    rules = blocking_in_settings(table)
    assert_agreement("settings", table, rules)
    assert_agreement("pyproject", {"project": {}, "tool": {"mdagents": table, "ruff": {}}}, rules)


@pytest.mark.parametrize(
    ("file", "data", "is_valid"),
    [
        ("mdagents.toml", {}, True),
        ("mdagents.toml", {"tool": {"mdagents": SETTINGS}}, True),
        ("mdagents.toml", {"tool": {"mdagents": {"ignor": []}}}, False),
        ("mdagents.toml", {"tool": {"mdagents": {}}, "ignore": []}, False),
        ("mdagents.toml", {"tool": {"ruff": {}}}, False),
        ("pyproject.toml", {"project": {"name": "a"}, "agents": {"a": 1}}, True),
        ("pyproject.toml", {"policy": {"hooks": False}}, False),
        ("pyproject.toml", {"mdagents": {}}, False),
    ],
)
def test_settings_are_taken_only_where_the_loader_reads_them(file, data, is_valid):
    name = "settings" if file == "mdagents.toml" else "pyproject"
    assert (accepts(name, data), not blocking_in_settings(data, file)) == (is_valid, is_valid)


@pytest.mark.parametrize(
    "mistake",
    [
        {"disallowedTools": "*"},
        {"permissions": {"allow": ["Read"]}},
        {"permissions": {"deny": "Read(secrets/**)"}},
        {"permissions": {"deny": ["Bash, Edit"]}},
        {"hooks": {"PreToolUse": [{"hooks": [COMMAND | {"if": "Bash or Edit"}]}]}},
        {"hooks": {"Stop": [{"hooks": [COMMAND | {"if": "Bash"}]}]}},
        {"hooks": {"Stop": [{"hooks": [COMMAND | {"timeout": 0}]}]}},
    ],
    ids=str,
)
def test_mistake_in_a_restriction_is_refused_by_both(mistake):
    assert blocking_in_file(markdown(LEAST | mistake))
    assert not accepts("frontmatter", LEAST | mistake)


@pytest.mark.parametrize(
    ("bases", "is_valid"), [("./_base.md", True), (["./_base.md"], True), ([], False)]
)
def test_only_an_heir_may_lack_a_description(bases, is_valid):
    write("team/_base.md", markdown({"description": "Reviews code."}))
    heir = {"name": "reviewer", "extends": bases}
    assert (accepts("frontmatter", heir), bool(scanned(markdown(heir)))) == (is_valid, is_valid)


def test_part_has_no_name_and_needs_no_field():
    assert accepts("part", frontmatter_of(FIXTURES / "house/_house-rules.md"))
    assert accepts("part", None)
    assert not accepts("part", LEAST)


def test_validating_does_not_import_the_schemas():
    write("team/reviewer.md", agent())
    command = [sys.executable, "-v", "-m", "mdagents", "validate", "team"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "mdagents.validation" in imports
    assert "mdagents.features.schemas" not in imports
