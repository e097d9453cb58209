import asyncio
import shutil

from helpdesk.service import AGENTS, TENANTS, conversation, watch_agents

from mdagents.testing import ScriptedModel, delegate, probe, script


def agent(name, tenant, **options):
    with watch_agents(**options) as live:
        return live.derive(variables=TENANTS[tenant]).catalog[name]


def test_each_tenant_gets_its_own_prompt():
    assert "North Shop. Answer in English" in probe(agent("support", "north")).prompt
    assert "South Shop. Answer in Spanish" in probe(agent("support", "south")).prompt


def test_development_uses_a_cheaper_model():
    assert "sonnet" in probe(agent("support", "north")).model
    assert "haiku" in probe(agent("support", "north", development=True)).model


def test_house_rules_hold(tmp_path):
    calls = [
        ("Write", {"file_path": "help/returns.md", "content": "Within 30 days."}),
        ("Write", {"file_path": "orders/17.json", "content": "{}"}),
        ("Bash", {"command": "git push origin main"}),
        ("Bash", {"command": "cat payments/17.json"}),
    ]
    result = probe(agent("writer", "north"), calls, cwd=tmp_path)
    assert [call.blocked for call in result.calls] == [False, True, True, True]
    assert "Payment records" in result.calls[-1].reason


def test_edit_of_the_house_rules_reaches_a_running_conversation(tmp_path):
    folder = shutil.copytree(AGENTS, tmp_path / "agents")
    rules = folder / "_house-rules.md"

    async def ask_both(client):
        await client.query(script(delegate("support"), delegate("writer")))
        async for _ in client.receive_response():
            pass

    async def main(model):
        async with (
            asyncio.timeout(60),
            watch_agents(folder) as live,
            conversation(live, "south", env=model.environment, cwd=tmp_path) as client,
        ):
            await ask_both(client)
            rules.write_text(rules.read_text() + "Sign for {{ tenant }}.\n")
            async for change in live:
                if change.changed:
                    break
            await ask_both(client)

    with ScriptedModel() as model:
        asyncio.run(main(model))
    assert len(model.asked("You work for South Shop")) == 4
    assert len(model.asked("Sign for South Shop")) == 2
