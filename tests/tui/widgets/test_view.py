from tests.tui.driving import using


async def test_a_change_while_it_has_no_room_is_drawn_when_the_room_comes_back(tiny):
    async with using(tiny) as user:
        await user.open("neighbors", query="bank")
        view = user.app.pages.view
        view.styles.height = 2
        await user.settle()
        user.fill(query="garden")
        view.styles.height = None
        await user.settle()
        assert "Nearest to garden" in user.screen
