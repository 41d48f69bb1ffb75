"""The four things that the tabs share, and the few changes that touch several of them."""

from nplm_tui.core.predict.sampling import Sampling
from nplm_tui.files.saved_work import Work
from nplm_tui.language_model import LanguageModel
from nplm_tui.tui.state.changes import Changes
from nplm_tui.tui.state.fields import Fields
from nplm_tui.tui.state.models import Models
from nplm_tui.tui.state.prompt import Prompt
from nplm_tui.tui.state.settings import Settings
from nplm_tui.tui.state.snapshot import Snapshot


class Workspace:
    """Every change is announced, and the screen is then drawn from this alone."""

    def __init__(self, model: LanguageModel, text: str, sampling: Sampling, seed: int) -> None:
        self.changes = Changes()
        self.models = Models(model, self.changes)
        self.prompt = Prompt(text, self.models, self.changes)
        self.settings = Settings(sampling, seed, self.models, self.changes)
        self.fields = Fields(self.changes)

    @property
    def model(self) -> LanguageModel:
        return self.models.current

    def snapshot(self) -> Snapshot:
        models, prompt, settings = self.models, self.prompt, self.settings
        return Snapshot(
            model=models.current,
            loaded=models.loaded,
            taught=models.taught,
            visited=models.visited,
            draft=prompt.draft,
            branches=prompt.branches,
            sampling=settings.sampling,
            seed=settings.seed,
            pins=settings.pins,
            typed=self.fields.typed,
        )

    def switch_model(self, model: LanguageModel) -> None:
        with self.changes.together():
            self.models.switch(model)
            self.prompt.forget_tokens()
            self.settings.adopt(self.settings.sampling, self.settings.pins)

    @property
    def work(self) -> Work:
        """What is kept between visits."""
        prompt, settings = self.prompt, self.settings
        return Work(prompt.text, settings.sampling, settings.seed, settings.pins, prompt.branches)

    def restore(self, work: Work) -> None:
        with self.changes.together():
            self.settings.seed = work.seed
            self.settings.adopt(work.sampling, work.pins)
            self.prompt.branches = work.branches
            self.prompt.replace(work.text)
