"""Each shape of plugin is installed by the real `claude plugin`, and its agents' names compared."""

import json
import subprocess

import pytest
from claude_agent_sdk import ClaudeAgentOptions

import mdagents
from mdagents.testing import delegate
from support.claude import BINARY, converse, listed
from support.files import agent, write

EXTRA = ["./more/b.md"]
LOADING = {
    "no manifest": ({}, None),
    "another name in the manifest": ({}, {"name": "own"}),
    "entry adds to the folder": ({"agents": EXTRA}, None),
    "entry adds one file as text": ({"agents": EXTRA[0]}, {"name": "own"}),
    "entry adds to the manifest": ({"agents": EXTRA}, {"name": "own", "agents": ["./agents/a.md"]}),
    "entry lists what the folder has": ({"agents": ["./agents/sub/c.md"]}, None),
    "manifest replaces the folder": ({}, {"name": "own", "agents": ["./agents/sub/c.md"]}),
    "manifest lists none": ({"agents": EXTRA}, {"name": "own", "agents": []}),
    "not strict": ({"strict": False, "agents": EXTRA}, None),
    "not strict, with nothing listed": ({"strict": False}, {"name": "own"}),
    "under the plugin root": ({"source": "kit"}, None),
}
DEAD = {
    "conflict": ({"strict": False, "agents": EXTRA}, {"name": "own"}),
    "conflict over skills": ({"strict": False, "skills": []}, {"name": "own"}),
    "folder in the entry": ({"agents": ["./more"]}, None),
    "folder in the manifest": ({}, {"name": "own", "agents": "./agents/"}),
    "path without a dot": ({}, {"name": "own", "agents": ["agents/a.md"]}),
    "commands without a dot": ({}, {"name": "own", "commands": "commands"}),
    "manifest without a name": ({}, {}),
    "version as a number": ({}, {"name": "own", "version": 1}),
    "author as text": ({"author": "Ours"}, None),
    "source without a dot": ({"source": "plugins/kit"}, None),
    "source that is missing": ({"source": "./gone"}, None),
}


def marketplace(*entries, **more):
    data = {"name": "shop", "owner": {"name": "Ours"}, "plugins": entries, **more}
    write("shop/.claude-plugin/marketplace.json", json.dumps(data))


def installed(*names):
    for arguments in (["marketplace", "add", "./shop"], *(["install", f"{n}@shop"] for n in names)):
        subprocess.run(
            [BINARY, "plugin", *arguments], stdin=subprocess.DEVNULL, capture_output=True
        )
    return sorted(listed())


def kit(entry, manifest):
    for file in ("agents/a", "agents/sub/c", "more/b"):
        write(
            f"shop/plugins/kit/{file}.md", agent(name=file[-1], prompt="In ${CLAUDE_PLUGIN_DATA}.")
        )
    if manifest is not None:
        write("shop/plugins/kit/.claude-plugin/plugin.json", json.dumps(manifest))
    marketplace(
        {"name": "entry", "source": "./plugins/kit", **entry}, metadata={"pluginRoot": "./plugins"}
    )


def has_errors(catalog):
    return any(finding.severity == "error" for finding in catalog.findings)


@pytest.mark.parametrize("shape", LOADING)
def test_names_are_those_that_the_host_installs(model, shape):
    kit(*LOADING[shape])
    theirs = installed("entry")
    assert theirs
    for path in ("shop", "shop/plugins/kit"):
        catalog = mdagents.scan(path)
        assert (list(catalog), has_errors(catalog)) == (theirs, False)
    assert [next(iter(mdagents.scan(each.origin.path))) for each in catalog.values()] == theirs


@pytest.mark.parametrize("shape", DEAD)
def test_shape_from_which_the_host_loads_nothing_is_an_error(model, shape):
    kit(*DEAD[shape])
    assert (installed("entry"), has_errors(mdagents.scan("shop"))) == ([], True)


def test_marketplace_without_an_owner_is_an_error(model):
    kit({}, None)
    marketplace({"name": "entry", "source": "./plugins/kit"}, owner=None)
    assert (installed("entry"), has_errors(mdagents.scan("shop"))) == ([], True)


def test_entries_that_share_a_root(model, cli):
    write("shop/agents/a.md", agent("color: teal", name="a"))
    write("shop/more/b.md", agent(name="b"))
    marketplace({"name": "one", "source": "./", "agents": EXTRA}, {"name": "two", "source": "."})
    assert list(mdagents.scan("shop")) == installed("one", "two") == ["one:a", "one:b", "two:a"]
    assert "2 files, 3 agents, 0 errors, 1 warning" in cli("validate", "shop").out


def test_data_folder_is_that_of_the_installed_plugin(model):
    kit({}, None)
    installed("entry")
    converse(ClaudeAgentOptions(), delegate("entry:a"))
    assert model.asked(mdagents.scan("shop")["entry:a"].prompt)


def test_host_makes_an_agent_of_a_readme(model):
    kit({}, None)
    write("shop/plugins/kit/agents/README.md", "Ours.")
    assert "entry:README" in installed("entry")
