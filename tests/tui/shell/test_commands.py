"""The keys, the palette and the help, which are all made from one list."""

import inspect

import pytest
from textual import actions

from nplm_tui.core.predict.sampling import DEFAULT, DEFAULT_PRESET, SETTINGS
from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.shell.commands import BINDINGS, COMMANDS, palette_commands, view_commands
from nplm_tui.tui.shell.help import INDENT, help_lines
from nplm_tui.tui.shell.tabs import FIELDS, TABS, VIEWS
from tests.tui.driving import using

KEPT_BY_VS_CODE = {"ctrl+g", "ctrl+p", "ctrl+q", "ctrl+e", "ctrl+f", "f1", "f3", "f5", "f6", "f11"}
# What the palette refuses when its commands are run from the top, and a word of the reason.
REFUSED = {
    "Restore last time's text and settings; again for the time before": "last time",
    "Your text: Start training": "Name the text",
    "Your text: Open the trained model in the other tabs": "no trained model",
}


def check_action(action, owner):
    namespace, name, arguments = actions.parse(action)
    owner = NplmApp if namespace == "app" else owner
    inspect.signature(getattr(owner, f"action_{name}")).bind(None, *arguments)
    if name in ("open", "visit"):
        assert arguments[0] in VIEWS


def test_every_key_names_an_action_that_exists():
    for each in [*BINDINGS, *palette_commands()]:
        check_action(each.action, NplmApp)
    for view in VIEWS.values():
        for each in view_commands(view):
            check_action(each.action, view)


def test_no_two_views_or_fields_share_an_id():
    views = [view for tab in TABS for view in tab.views]
    assert len(VIEWS) == len(views)
    assert set(FIELDS.values()) == {field for view in views for field in view.FIELDS}


async def test_every_command_in_the_palette_runs_or_gives_its_reason(tiny):
    refused = {}
    async with using(tiny) as user:
        # Those that open the bundled model go last, so that the rest have the tiny one.
        opens_another = ("next_model", "lesson(", "step(")
        for each in sorted(palette_commands(), key=lambda c: c.action.startswith(opens_another)):
            if each.action == "quit":
                continue
            user.workspace.prompt.replace("The cat is")
            user.app.clear_notifications()
            assert await user.app.run_action(each.action), each.title
            await user.settle()
            user.app.streamer.stop()
            if warnings := [n.message for n in user.app._notifications if n.severity == "warning"]:
                refused[each.title] = warnings[0]
            while len(user.app.screen_stack) > 1:
                await user.app.pop_screen()
    assert refused.keys() == REFUSED.keys()
    assert all(REFUSED[title] in message for title, message in refused.items())


async def test_the_palette_finds_a_preset(tiny):
    async with using(tiny) as user:
        await user.press("f12")
        await user.paste("prose style")
        await user.wait_until(
            lambda: "Use the prose" in user.screen and "Add one word" not in user.screen
        )
        await user.press("enter")
        await user.wait_until(lambda: "Style prose" in user.screen)


def test_what_vs_code_swallows_has_a_second_key():
    for each in COMMANDS:
        assert not each.keys or set(each.keys) - KEPT_BY_VS_CODE, each.title
        assert not any("alt+" in key for key in each.keys)


async def test_the_second_keys_work_and_can_be_seen(tiny):
    async with using(tiny, size=(80, 40)) as user:
        assert "F8 Generate" in user.screen and "F9 Help" in user.screen
        await user.press("f9")
        assert all(key in user.screen for key in ("Ctrl+P or F12", "Ctrl+G or F8"))
        await user.press("f9", "f8")
        await user.wait_until(lambda: user.text != "The cat is")
        await user.press("f10")
        assert user.app.return_code == 0


async def test_help_hangs_a_long_line_under_its_own_start(tiny):
    async with using(tiny, size=(60, 40)) as user:
        await user.press("f1")
        lines = user.screen.splitlines()
        first = lines.index(user.line_with("Move between"))
        start = lines[first].index("Move between")
        assert lines[first + 1][2:].startswith(" " * INDENT) and lines[first + 1][start] != " "
        await user.click_on(" Close ")
        assert "all others" in user.screen


def test_help_cuts_no_keys_name_short():
    text = "\n".join(each.plain for each in help_lines(VIEWS["next-word"], "word", 54))
    assert all(f"  {each.key_names}" in text for each in COMMANDS)


@pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)
async def test_each_setting_can_be_set_from_the_palette(setting, tiny):
    value = next(stop for stop in setting.stops[1:] if stop != setting.off)
    (command,) = (each for each in palette_commands() if each.about == setting.about)
    async with using(tiny) as user:
        await user.app.run_action(command.action)
        await user.settle()
        if not setting.is_switch:
            await user.answer(str(value))
        assert getattr(user.workspace.settings.sampling, setting.name) == value


async def test_the_app_opens_on_the_default_preset(tiny):
    assert NplmApp(tiny).workspace.settings.sampling == DEFAULT
    async with using(tiny, sampling=DEFAULT) as user:
        assert f"Style {DEFAULT_PRESET}" in user.screen
