import asyncio
import os
import random
import shutil
import sys
import threading
from pathlib import Path

import pytest

import mdagents
from mdagents.live import rescanning
from mdagents.live.last_good import looks_unfinished
from support.files import GUARD, agent, git, repository, rules, trust, until, write
from support.platforms import needs_links


@pytest.fixture(params=["events", "no-events"])
def either_way(request, monkeypatch):
    """Each way of noticing must be enough by itself."""
    if request.param == "events":
        monkeypatch.setattr(rescanning, "_SHORTEST_PAUSE", 3600)
    else:  # The real watcher, as deaf as it is on some mounts.
        monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
        monkeypatch.setenv("WATCHFILES_POLL_DELAY_MS", "3600000")


def serves(live, prompt, name="reviewer"):
    until(lambda: getattr(live.agents.get(name), "prompt", None) == prompt)


def test_changes_reach_the_callback_and_the_iterator():
    file, seen = write("team/a.md", agent()), []
    with mdagents.watch("team", on_change=seen.append) as live:
        first, changes = live.agents, iter(live)
        write("team/b.md", agent("tools: Read, LS", name="new"))
        while not (change := next(changes)).added:
            pass
        assert (change.added, [f.rule for f in change.findings]) == (("new",), ["retired-tool"])
        write(file, agent(prompt="Edited."))
        until(lambda: seen and seen[-1].changed == ("reviewer",))
        file.unlink()
        until(lambda: seen[-1].removed == ("reviewer",))
    assert [change.removed for change in changes] == [("reviewer",)]
    assert (list(first), list(live.agents)) == (["reviewer"], ["new"])


def test_async_iteration_and_callback_survive_a_cancelled_wait():
    write("team/a.md", agent())

    async def main():
        called = asyncio.Event()

        async def on_change(_):
            called.set()

        async with mdagents.watch("team", on_change=on_change) as live:
            changes = aiter(live)
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(changes), 0.01)
            write("team/b.tmp", agent(name="new")).rename("team/b.md")
            assert (await anext(changes)).added == ("new",)
            await called.wait()
        assert [change async for change in changes] == []

    asyncio.run(asyncio.wait_for(main(), 10))


def test_leaving_does_not_block_the_loop_that_a_callback_waits_for():
    write("team/a.md", agent())

    async def main():
        loop, entered, finished = asyncio.get_running_loop(), asyncio.Event(), []

        def on_change(_):
            loop.call_soon_threadsafe(entered.set)
            finished.append(asyncio.run_coroutine_threadsafe(asyncio.sleep(0.05), loop).result(5))

        async with mdagents.watch("team", on_change=on_change):
            write("team/b", agent(name="new")).rename("team/b.md")
            await entered.wait()
        return finished

    assert asyncio.run(main()) == [None]


def test_save_that_has_lost_a_field_looks_unfinished_though_it_gained_another():
    old = mdagents.scan(write("a.yaml", "a: {description: d, prompt: p, tools: [Read]}"))
    new = mdagents.scan(write("a.yaml", "a: {description: d, prompt: p, model: haiku}"))
    assert (looks_unfinished(old, new), looks_unfinished(old, old)) == (True, False)


@pytest.mark.parametrize("error", [ZeroDivisionError, SystemExit])
def test_failing_callback_is_logged_and_leaving_stops_every_thread(caplog, error):
    def failing(_):
        raise error

    write("team/a.md", agent())
    before = set(threading.enumerate())
    with mdagents.watch("team", on_change=failing) as live:
        for prompt in ("One.", "Two."):
            write("team/a.md", agent(prompt=prompt))
            serves(live, prompt)
    assert error.__name__ in caplog.text
    assert set(threading.enumerate()) <= before


def test_first_load_fails_as_load_agents_does():
    write("team/a.md", agent("readonly: true"))
    with pytest.raises(mdagents.InvalidAgentsError):
        mdagents.watch("team")


@pytest.mark.parametrize(
    "broken",
    ["", "--", "---\nna", agent("readonly: true"), agent("tools: [", name="other"), b"\xff"],
)
def test_last_good_definition_stays_while_other_edits_arrive(home, broken):
    write(home / ".claude/agents/a.md", agent(prompt="The user's."))
    file = write(".claude/agents/a.md", agent(prompt="The project's."))
    with mdagents.watch() as live:
        write(file, broken)
        write(".claude/agents/b.md", agent(name="new", prompt="New."))
        serves(live, "New.", "new")
        assert live.agents["reviewer"].prompt == "The project's."
        assert any(finding.blocking for finding in live.catalog.findings)
        file.unlink()
        serves(live, "The user's.")


def test_new_broken_file_holds_its_name_with_a_stand_in(home):
    write(home / ".claude/agents/a.md", agent())
    with mdagents.watch() as live:
        write(".claude/agents/a.md", agent("readonly: true"))
        until(lambda: live.agents["reviewer"].tools == [])


def test_copy_of_a_file_does_not_unseat_it():
    write("team/z.md", agent(prompt="Original."))
    with mdagents.watch("team") as live:
        write("team/a.md", agent(prompt="Copy."))
        until(lambda: rules(live.catalog) == ["duplicate-name"])
        assert live.agents["reviewer"].prompt == "Original."


def test_tightened_policy_applies_to_a_kept_definition_and_outlasts_broken_settings(either_way):
    write("team/a.md", agent("model: opus"))
    write("mdagents.toml", "")
    with mdagents.watch("team") as live:
        write("team/a.md", "")
        until(lambda: live.catalog.findings)
        write("mdagents.toml", 'policy.models = ["haiku"]')
        until(lambda: live.agents == {})
        write("mdagents.toml", "policy = [")
        write("team/a.md", agent("model: opus"))
        until(lambda: rules(live.catalog) == ["invalid-setting", "policy-models"])
        assert live.agents == {}


def test_withdrawn_trust_applies_to_a_kept_definition(either_way):
    write(".claude/agents/a.md", agent(GUARD.format("x")))
    trust(".")
    with mdagents.watch() as live:
        write(".claude/agents/a.md", agent("readonly: true"))
        until(lambda: live.catalog.findings)
        assert live.agents["reviewer"].hooks
        trust()
        until(lambda: live.agents["reviewer"].tools == [])


def test_hook_added_in_an_untrusted_project_is_never_served():
    write(".claude/agents/a.md", agent())
    with mdagents.watch() as live:
        write(".claude/agents/a.md", agent(GUARD.format("x")))
        until(lambda: rules(live.catalog) == ["untrusted-project"])
        assert (live.agents["reviewer"].hooks, live.agents["reviewer"].tools) == (None, None)


def test_folder_that_appears_goes_and_comes_back(either_way):
    with mdagents.watch() as live:
        for prompt in ("One.", "Two.", "Three."):
            shutil.rmtree(".claude", ignore_errors=True)
            write(".claude/agents/sub/a.md", agent(prompt=prompt))
            serves(live, prompt)


@needs_links
def test_folder_swapped_by_a_link_above_it(either_way):
    write("v1/team/a.md", agent())
    write("v2/team/a.md", agent(prompt="Two."))
    os.symlink("v1", "current")
    with mdagents.watch("current/team") as live:
        os.symlink("v2", "next")
        os.replace("next", "current")
        serves(live, "Two.")
        write("v2/team/a.md", agent(prompt="Three."))
        serves(live, "Three.")


@needs_links
def test_kubernetes_mount(either_way):
    write("team/..1/a.md", agent())
    os.symlink("..1", "team/..data")
    os.symlink("..data/a.md", "team/a.md")
    with mdagents.watch("team") as live:
        for version in "23":
            write(f"team/..{version}/a.md", agent(prompt=version))
            os.symlink(f"..{version}", "team/..next")
            os.replace("team/..next", "team/..data")
            serves(live, version)
        assert live.catalog.findings == ()


@needs_links
def test_linked_file_prompt_file_and_a_folder_under_venv(either_way):
    os.makedirs(".venv/team")
    Path(".venv/team/a.md").symlink_to(write("real/a.md", agent()))
    write("maps/agents.yaml", "b: {description: d, prompt_file: ../prompts/b.txt}")
    write("prompts/b.txt", "Old.")
    with mdagents.watch(".venv/team", "maps/agents.yaml") as live:
        for prompt in ("One.", "Two."):
            write("real/a.md", agent(prompt=prompt))
            serves(live, prompt)
            write("prompts/b.txt", prompt)
            serves(live, prompt, "b")
        write("maps/agents.yaml", "b: {")
        until(lambda: live.catalog.findings)
        assert live.agents["b"].prompt == "Two."


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_name_that_is_not_utf8_does_not_end_the_watching():
    write("team/a.md", agent())
    with mdagents.watch("team") as live:
        for prompt in ("One.", "Two."):
            write(os.fsdecode(b"team/\xff.txt"), prompt)
            write("team/a.md", agent(prompt=prompt))
            serves(live, prompt)


def test_checkout_of_hundreds_of_files():
    for number in range(300):
        write(f"team/{number % 7}/{number}.md", agent(name=f"a{number}", prompt="Old."))
    repository()
    git("checkout", "-qb", "new")
    for file in Path("team").rglob("*.md"):
        write(file, file.read_text().replace("Old.", "New."))
    git("commit", "-qam", "new")
    with mdagents.watch("team") as live:
        git("checkout", "-q", "-")
        until(lambda: [each.prompt for each in live.agents.values()] == ["Old."] * 300)


def test_only_changed_files_are_read_and_an_idle_save_reports_nothing():
    write("team/other.md", agent(name="other"))
    file, seen = write("team/a.md", agent()), []
    with mdagents.watch("team", on_change=seen.append) as live:
        agents, catalog = live.view.hand_over(), live.catalog
        file.rename("team/a.md~")
        write(file, agent())
        until(lambda: live.catalog is not catalog)
        assert live.view.hand_over() is agents
        assert live.catalog.shared_agents["other"] is agents["other"]
        write("team/new", agent(prompt="Renamed over.")).replace(file)
        until(lambda: seen)
    assert [change.changed for change in seen] == [("reviewer",)]


@pytest.mark.parametrize("seed", range(4))
@needs_links
def test_random_run_settles_on_a_fresh_scan(seed, monkeypatch):
    monkeypatch.setattr(rescanning, "_SHORTEST_PAUSE", 3600)
    chance = random.Random(seed)

    def somewhere():
        return Path(chance.choice(["high", "high/sub", "low"]), f"{chance.choice('abcd')}.md")

    def act(step):
        file, action = (
            somewhere(),
            chance.choice(["save"] * 4 + ["break", "rename", "delete", "swap"]),
        )
        if action == "save":
            write(file, agent(name=chance.choice([file.stem] * 5 + ["a"]), prompt=f"Step {step}."))
        elif action == "break":
            write(file, chance.choice(["", agent("readonly: true", name=file.stem)]))
        elif action == "swap":
            write(f"low{step}/{file.name}", agent(name=file.stem, prompt=f"Swap {step}."))
            os.symlink(f"low{step}", "next")
            os.replace("next", "low")
        elif file.exists() and action == "delete":
            file.unlink()
        elif file.exists():
            file.replace(somewhere())

    def settled():
        fresh, catalog = mdagents.scan("high", "low"), live.catalog
        troubled = {str(finding.path) for finding in fresh.findings}
        aside = set(fresh.broken) | {n for n, a in catalog.items() if a.origin.file in troubled}

        def prompts(agents):
            return {name: each.prompt for name, each in agents.items() if name not in aside}

        own = [{f for f in c.findings if f.rule != "duplicate-name"} for c in (fresh, catalog)]
        return prompts(fresh) == prompts(live.agents) and own[0] == own[1]

    os.makedirs("high/sub")
    os.mkdir("start")
    os.symlink("start", "low")
    with mdagents.watch("high", "low") as live:
        for step in range(100):
            act(step)
            if chance.random() < 0.3 or step == 99:
                until(settled)
