import json

import pytest
from pydantic import ValidationError

import mdagents
from mdagents.cli.arguments import MODES
from support.files import FIXTURES, agent, found, scanned, write


@pytest.fixture
def envelope():
    return mdagents.plan_task(mdagents.scan(FIXTURES / "team")["tester"], "Test.").model_dump()


@pytest.mark.parametrize("mode", MODES)
def test_policies_are_what_the_agent_really_gets(cli, mode):
    lines = "tools: Read, Bash\ndisallowedTools: Bash, Edit\nmemory: project"
    write(".claude/agents/a.md", agent(lines, "maxTurns: 4", "permissionMode: plan"))
    task = mdagents.SubagentTask.model_validate_json(
        cli("plan", "reviewer", "Go.", "--mode", mode).out
    )
    assert (task.mode, task.agent_id, task.task) == (mode, "reviewer", "Go.")
    assert task.tool_policy["allowed_tools"] == ["Read", "Write"]
    assert (task.budget_policy, task.approval_policy) == (
        {"max_turns": 4},
        {"permission_mode": "plan"},
    )
    assert task.memory_scope == {"scope": "project"}
    flags = {**task.public_boundary, **task.marketplace_policy, **task.x402_policy}
    assert list(flags.values()) == [False] * 10


def test_unknown_keys_stay_and_omitted_ones_stay_out(envelope):
    del envelope["created_at"], envelope["agent_id"]
    envelope["ours"] = envelope["public_boundary"]["ours"] = [1]
    assert json.loads(mdagents.SubagentTask.model_validate(envelope).model_dump_json()) == envelope


@pytest.mark.parametrize(
    "change",
    [
        {"created_at": None},
        {"created_at": "2027-02-30T00:00:00Z"},
        {"created_at": "2027-01-02T00:00:00"},
        {"x402_policy": {"enabled": 0}},
        {"task_id": 1},
        {"schema": "other"},
    ],
)
def test_nothing_is_coerced(envelope, change):
    with pytest.raises(ValidationError):
        mdagents.SubagentTask.model_validate(envelope | change)


@pytest.mark.parametrize("value", ["true", "0"])
def test_validate_reports_an_envelopes_faults_at_their_lines(cli, envelope, value):
    text = json.dumps(envelope, indent=2)
    assert cli("validate", write("task.json", text)).status == 0
    faulty = text.replace('"spend_triggered": false', f'"spend_triggered": {value}')
    line = text[: text.index("spend_triggered")].count("\n") + 1
    assert found(scanned(faulty.replace('"task_id"', '"id"'), "task.json")) == [
        ("invalid-value", 1),
        ("invalid-value", line),
    ]
