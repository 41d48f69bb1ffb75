"""The keys, the palette and the help, which are all made from one list."""

import inspect

from textual import actions

from nplm_tui.core.predict.sampling import SETTINGS
from nplm_tui.tui.app import NplmApp
from nplm_tui.tui.shell.commands import BINDINGS, COMMANDS, view_commands
from nplm_tui.tui.views import FIELDS, TABS, VIEWS
from tests.tui.driving import using

KEPT_BY_VS_CODE = {"ctrl+g", "ctrl+p", "ctrl+q", "ctrl+e", "ctrl+f", "f1", "f3", "f5", "f11"}
DEAD_ON_A_MACBOOK = {"pageup", "pagedown", *(f"shift+f{n}" for n in range(5, 13))}


def check_action(action, owner):
    namespace, name, arguments = actions.parse(action)
    owner = NplmApp if namespace == "app" else owner
    inspect.signature(getattr(owner, f"action_{name}")).bind(None, *arguments)
    if name in ("open", "visit"):
        assert arguments[0] in VIEWS


def test_every_key_names_an_action_that_exists():
    for each in [*BINDINGS, *COMMANDS]:
        check_action(each.action, NplmApp)
    for view in VIEWS.values():
        for each in view_commands(view):
            check_action(each.action, view)


def test_no_two_views_or_fields_share_an_id():
    views = [view for tab in TABS for view in tab.views]
    assert len(VIEWS) == len(views)
    assert set(FIELDS.values()) == {field for view in views for field in view.FIELDS}


async def test_the_palette_finds_a_preset(tiny):
    async with using(tiny) as user:
        await user.press("f12")
        await user.paste("prose style")
        await user.wait_until(
            lambda: "Use the prose" in user.screen and "Add one word" not in user.screen
        )
        await user.press("enter")
        await user.wait_until(lambda: "Style prose" in user.screen)


async def test_the_second_keys_work_and_can_be_seen(tiny):
    async with using(tiny, size=(80, 50)) as user:
        await user.wait_until(lambda: "F8 Generate" in user.screen and "F9 Help" in user.screen)
        await user.press("f9")
        assert all(key in user.screen for key in ("Ctrl+P or F12", "Ctrl+G or F8"))
        await user.press("f9", "f8")
        await user.wait_until(lambda: user.text != "The cat is")
        await user.press("f10")
        assert user.app.return_code == 0


async def test_each_setting_can_be_set_from_the_palette(tiny):
    async with using(tiny) as user:
        for setting in SETTINGS.values():
            value = next(stop for stop in setting.stops[1:] if stop != setting.off)
            (command,) = (each for each in COMMANDS if each.about == setting.about)
            await user.app.run_action(command.action)
            await user.settle()
            if not setting.is_switch:
                await user.answer(str(value))
            assert getattr(user.state.sampling, setting.name) == value, setting.name


def test_each_command_has_a_key_for_vs_code_and_one_for_a_macbook():
    for keys in (set(each.keys.split(",")) for each in COMMANDS if each.keys):
        assert keys - KEPT_BY_VS_CODE and keys - DEAD_ON_A_MACBOOK, keys


def test_no_key_of_a_view_is_a_letter():
    for view in VIEWS.values():
        keys = [key for each in view.BINDINGS for key in each.key.split(",")]
        assert not [key for key in keys if len(key) == 1 and key.isalpha()], view.ID


async def test_every_command_runs_or_gives_its_reason(tiny):
    refused = {}
    async with using(tiny) as user:
        for each in COMMANDS:
            if each.action.startswith(("quit", "next_model", "lesson", "step", "set(")):
                continue
            user.app.clear_notifications()
            assert await user.app.run_action(each.action), each.title
            await user.settle()
            user.app.streamer.stop()
            if any(notice.severity == "warning" for notice in user.app._notifications):
                refused[each.action] = user.notices
            while len(user.app.screen_stack) > 1:
                await user.app.pop_screen()
    assert refused == {"restore": "No work was kept from last time."}


async def test_the_palette_runs_an_action_of_a_view_that_is_not_open(tiny):
    async with using(tiny) as user:
        await user.press("f12")
        await user.paste("Softmax: Push the score up")
        await user.wait_until(lambda: user.screen.count("Softmax: Push the score up") == 2)
        await user.press("enter")
        await user.wait_until(lambda: "Esc resets" in user.screen)
