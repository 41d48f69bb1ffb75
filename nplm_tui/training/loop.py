"""The training loop: step, evaluate, keep the best weights, save, and stop at the right time."""

import math
import signal
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from threading import Event, current_thread, main_thread

import numpy as np

from nplm_tui.core.network.model import Network
from nplm_tui.core.trigram import count_tokens
from nplm_tui.errors import FileError, Hint, Option, TrainingError, note
from nplm_tui.files.companions import counts_path, remove_companions, write_counts
from nplm_tui.files.container import header_of
from nplm_tui.files.model_file import StoredModel, write_model
from nplm_tui.training.checkpoint import (
    BestEvaluation,
    Checkpoint,
    checkpoint_path,
    write_checkpoint,
)
from nplm_tui.training.config import TrainingConfig
from nplm_tui.training.data import TrainingData
from nplm_tui.training.hardware import Hardware, use_hardware
from nplm_tui.training.network import TorchNetwork, untrained
from nplm_tui.training.origin import Origin
from nplm_tui.training.recipe import Recipe, is_short_run
from nplm_tui.training.report import EventName, Report
from nplm_tui.training.trainer import Trainer, is_milestone, measure_perplexity

MIN_EVALUATIONS, MAX_EVALUATIONS = 3, 20
LEARNED_PER_EVALUATED = 8  # tokens; a run of an epoch or two is evaluated less often
EVALUATED_TOKENS = 20_000  # on the way; the last figure is on all the validation text
VOICE_EVALUATED_TOKENS = 2500  # a large model's exact softmax would take longer than its steps
PATIENCE = 3  # evaluations clearly worse than the best, before stopping early
NOISE = 1.02  # while the rate is high, perplexity wanders about this much
DIVERGED = 100  # nats; a uniform guess scores about 10
REPORT_SECONDS = 0.5
SAVE_SECONDS = 60
LAST_SAVE_SECONDS = 10  # how long a run's last save waits for a file that is in use
LOWER_RATES = (
    Hint(Option("rate", metavar="N"), "lowers the matrices' learning rate"),
    Hint(Option("table_rate", metavar="N"), "lowers the word vectors'"),
)

# An evaluation's report comes with the model as it stands, and the last with the best one.
ReportListener = Callable[[Report, StoredModel | None], object]


def fit(config: TrainingConfig, data: TrainingData, listen: ReportListener) -> StoredModel:
    """Train, and return the best model. If asked to stop, save and raise KeyboardInterrupt."""
    with use_hardware(config.device, config.precision) as hardware:
        if not config.out:  # there is nothing to save, so signals have their usual effect
            return Loop(config, data, hardware, listen).run(Event())
        with _stop_signals() as stop:
            return Loop(config, data, hardware, listen).run(stop)


class Loop:
    def __init__(
        self, config: TrainingConfig, data: TrainingData, hardware: Hardware, listen: ReportListener
    ) -> None:
        self.config, self.data, self.hardware, self._listen = config, data, hardware, listen
        if not hardware.agree(data.checksum, data.checkpoint.step if data.checkpoint else 0):
            raise TrainingError(
                "Every process needs the same text and, to resume, the same saved run."
            )
        self._out = config.out if hardware.is_main else None
        self._counts = count_tokens(data.train, len(data.tokenizer))
        self._max_evaluated = VOICE_EVALUATED_TOKENS if data.recipe.voice else EVALUATED_TOKENS
        self.checkpoint = checkpoint = data.checkpoint or self._begin()
        self.trainer = self._trainer(checkpoint.best, checkpoint.recipe, checkpoint.steps)
        self.trainer.restore(checkpoint.step, checkpoint.state)
        evaluated = LEARNED_PER_EVALUATED * min(len(data.valid), self._max_evaluated)
        affordable = checkpoint.steps * checkpoint.recipe.batch // evaluated
        self._evaluations = min(max(affordable, MIN_EVALUATIONS), MAX_EVALUATIONS)
        if data.recipe.voice:  # and its files take as long again to save
            self._evaluations = MIN_EVALUATIONS
        self._has_saved_counts = False
        self._has_saved = checkpoint.record.step > 0
        self._losses: list[float] = []  # since the last report
        self._loss = math.log(checkpoint.record.perplexity)
        self._first_step, self._stepping_seconds = checkpoint.step, 0.0
        self._started = self._reported = self._saved = time.monotonic()

    def run(self, stop: Event) -> StoredModel:
        trainer, checkpoint = self.trainer, self.checkpoint
        opening = self._perplexity() if trainer.steps_done else checkpoint.record.perplexity
        self._report("evaluation", opening, trainer.result.to_numpy())
        while trainer.steps_done < trainer.steps:
            if checkpoint.stops_early and checkpoint.record.misses >= PATIENCE:
                break
            if self.hardware.total(stop.is_set()):
                self._stop()
                raise KeyboardInterrupt
            loss = self._step()
            if not checkpoint.history:  # a step's loss is that of the weights before it
                self._add_to_history(trainer.steps_done - 1, loss, opening)
            if is_milestone(trainer.steps_done, trainer.steps, self._evaluations):
                self._evaluate()
            elif time.monotonic() > self._saved + SAVE_SECONDS:
                self._save_checkpoint()
            elif time.monotonic() > self._reported + REPORT_SECONDS:
                self._report("step")
        return self._finish()

    # Planning

    def _begin(self) -> Checkpoint:
        if self.config.minutes and self.data.brief:
            plan = self._plan(self.data.brief)
            if is_short_run(plan.recipe, len(self.data.train)):
                note(
                    "The network is a small one, which learns more in so short a time.",
                    Hint(Option("shape", "large"), "gives the usual one"),
                )
                return plan
        return self._plan(self.data.recipe)

    def _plan(self, recipe: Recipe) -> Checkpoint:
        """Evaluate the starting weights, and fix the number of steps."""
        config, data = self.config, self.data
        start = data.start or untrained(recipe.shape, self._counts, recipe.seed)
        began = time.monotonic()
        record = BestEvaluation(self._perplexity_of(start, self._max_evaluated))
        steps = recipe.epochs * len(data.train) / recipe.batch
        if config.minutes:
            evaluating = MAX_EVALUATIONS * self.hardware.mean(time.monotonic() - began)
            seconds = max(config.minutes * 60 - evaluating, config.minutes * 30)
            steps = seconds / self._seconds_per_step(self._trainer(start, recipe, steps=1000))
            recipe = replace(recipe, epochs=steps * recipe.batch / len(data.train))
        return Checkpoint(
            recipe=recipe,
            tokenizer=data.tokenizer,
            token_counts=data.token_counts,
            text_checksum=data.checksum,
            steps=math.ceil(steps),
            stops_early=not (config.minutes or config.epochs),
            best=start,
            record=record,
            replaces=header_of(config.out).get("checksum") if config.out else None,
            origin=Origin.of(config),
        )

    def _trainer(self, network: Network, recipe: Recipe, steps: int) -> Trainer:
        return Trainer(network, self.data.train, self._counts, recipe, steps, self.hardware)

    def _seconds_per_step(self, trial: Trainer) -> float:
        times = []
        for _ in range(9):
            began = time.monotonic()
            trial.step()
            times.append(time.monotonic() - began)
        return self.hardware.mean(statistics.median(times))

    # Stepping and evaluating

    def _step(self) -> float:
        began = time.monotonic()
        loss = self.trainer.step()
        self._stepping_seconds += time.monotonic() - began
        if not loss < DIVERGED:  # true of NaN too
            raise self._diverged()
        self._losses.append(loss)
        self.checkpoint.loss_sum += loss
        return loss

    def _evaluate(self) -> None:
        checkpoint, step = self.checkpoint, self.trainer.steps_done
        perplexity, network = self._perplexity(), self.trainer.result.to_numpy()
        loss = checkpoint.loss_sum / (step - checkpoint.history[-1]["step"])
        self._add_to_history(step, loss, perplexity)
        checkpoint.loss_sum = 0
        if perplexity > NOISE * checkpoint.record.perplexity:
            checkpoint.record.misses += 1
        # A voice is strongest a little past the best perplexity, which is where its run ends.
        keeps_latest = checkpoint.recipe.voice and checkpoint.stops_early
        if is_best := keeps_latest or perplexity < checkpoint.record.perplexity:
            checkpoint.best, checkpoint.record = network, BestEvaluation(perplexity, step)
        self._save_checkpoint()
        if is_best:
            self._save_model(network, checkpoint.record)
        self._report("evaluation", perplexity, network)

    def _add_to_history(self, step: int, loss: float, perplexity: float) -> None:
        self.checkpoint.history.append({"step": step, "loss": loss, "valid_perplexity": perplexity})

    def _perplexity(self) -> float:
        """Of the weights as they stand."""
        network, valid = self.trainer.result, self.data.valid
        perplexity = measure_perplexity(network, valid, self.hardware, self._max_evaluated)
        if not math.log(perplexity) < DIVERGED:
            raise self._diverged()
        return perplexity

    def _perplexity_of(self, network: Network, max_tokens: int | None) -> float:
        on_device = TorchNetwork(network.shape, network.weights).to(self.hardware.device)
        return measure_perplexity(on_device, self.data.valid, self.hardware, max_tokens)

    def _diverged(self) -> TrainingError:
        kept = f" {self.config.out} keeps the best weights." if self._has_saved else ""
        step = self.trainer.steps_done
        return TrainingError(f"Training diverged at step {step}.{kept}", *LOWER_RATES)

    # Ending

    def _stop(self) -> None:
        """Save the run, and the latest weights if they are the best.

        The checkpoint's record is left alone, so that resuming ends where an unbroken run would.
        """
        network, record = self.checkpoint.best, self.checkpoint.record
        if (perplexity := self._perplexity()) < record.perplexity:
            network = self.trainer.result.to_numpy()
            record = BestEvaluation(perplexity, self.trainer.steps_done)
        self._save_checkpoint(is_last=True)
        if record.step:
            self._save_model(network, record, is_last=True)
        self._report("stopped", record.perplexity if record.step else None)

    def _finish(self) -> StoredModel:
        best, record = self.checkpoint.best, self.checkpoint.record
        if not record.step and self._keeps_last_weights():
            began, ended = record.perplexity, self._perplexity()
            note(
                f"The run ended {'worse' if ended > began else 'no better'} than it began:"
                f" validation perplexity went from {began:,.1f} to {ended:,.1f}. Its last weights"
                " are kept, since its length was set."
            )
            best = self.trainer.result.to_numpy()
            record = BestEvaluation(ended, self.trainer.steps_done)
        if record.step:
            if len(self.data.valid) > self._max_evaluated:
                record.perplexity = self._perplexity_of(best, max_tokens=None)
            self._save_model(best, record, is_last=True)
        if self._out:
            _write(lambda out: checkpoint_path(out).unlink(missing_ok=True), self._out)
        if not record.step:
            raise TrainingError(
                "Training never improved on the validation text, so no model was written."
                " Try more text.",
                *LOWER_RATES,
            )
        self._report("finished", record.perplexity, best)
        return self._stored(best, record)

    def _keeps_last_weights(self) -> bool:
        """Going on from a good model may not beat it, and is still work that was asked for."""
        replaces_a_model = self.hardware.total(self._out is not None and self._out.exists())
        return bool(self.config.init) and not self.checkpoint.stops_early and not replaces_a_model

    # Saving and reporting

    def _save_checkpoint(self, *, is_last: bool = False) -> None:
        checkpoint = self.checkpoint
        checkpoint.step, checkpoint.state = self.trainer.steps_done, self.trainer.state()
        if not all(np.isfinite(tensor).all() for tensor in checkpoint.state.values()):
            raise self._diverged()
        if self._out:
            _write(
                lambda out: write_checkpoint(checkpoint_path(out), checkpoint), self._out, is_last
            )
        self._saved = time.monotonic()

    def _save_model(
        self, network: Network, record: BestEvaluation, *, is_last: bool = False
    ) -> None:
        def save(out: Path) -> None:
            model = self._stored(network, record)
            write_model(out, model)
            self._has_saved = True
            if not self._has_saved_counts:
                remove_companions(out, keep=["resume"])
                if self.data.trigram is not None:
                    write_counts(counts_path(out), self.data.trigram, self.data.seen, model)
                self._has_saved_counts = True

        if self._out:
            _write(save, self._out, is_last)

    def _stored(self, network: Network, record: BestEvaluation) -> StoredModel:
        checkpoint, origin = self.checkpoint, self.checkpoint.origin
        training = asdict(checkpoint.recipe) | {
            "steps": record.step,
            "tokens_seen": record.step * checkpoint.recipe.batch,
            "valid_perplexity": record.perplexity,
            "vocabulary_size": len(checkpoint.tokenizer),
            "parent": Path(origin.init).stem if origin.init else None,
            "text_fingerprint": origin.texts,
            "history": list(checkpoint.history),
        }
        return StoredModel(network, self.data.tokenizer, checkpoint.token_counts, training)

    def _report(
        self, event: EventName, perplexity: float | None = None, network: Network | None = None
    ) -> None:
        self._reported = time.monotonic()
        if self._losses:
            self._loss, self._losses = statistics.fmean(self._losses), []
        step, steps, speed, left = self.trainer.steps_done, self.trainer.steps, 0.0, 0.0
        if taken := step - self._first_step:
            speed = taken * self.trainer.recipe.batch / self._stepping_seconds
            if event in ("step", "evaluation"):
                left = (steps - step) * (self._reported - self._started) / taken
        if self.hardware.is_main:
            self._listen(
                Report(event, step, steps, self._loss, speed, left, self._has_saved, perplexity),
                self._stored(network, self.checkpoint.record) if network else None,
            )


def _write(change: Callable[[Path], None], out: Path, is_last: bool = False) -> None:
    """Change a model's files, which Windows refuses to do while another program has one open.

    A save on the way is then skipped, since a later one makes up for it. The last one waits.
    """
    deadline = time.monotonic() + LAST_SAVE_SECONDS
    while True:
        try:
            return change(out)
        except (FileError, PermissionError) as error:
            if not isinstance(error.__cause__ or error, PermissionError):
                raise
            if not is_last:
                return None
            if time.monotonic() > deadline:
                retry = Hint(Option("resume", True), "goes on from the last save")
                raise FileError(f"{error} Close any program that has it open.", retry) from error
            time.sleep(0.1)


@contextmanager
def _stop_signals() -> Iterator[Event]:
    """Turn Ctrl+C, `kill` or a closed terminal into an event, so that the run can be saved."""
    stop = Event()
    wanted = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        wanted.append(signal.SIGHUP)
    if current_thread() is not main_thread():  # where Python allows no handlers
        wanted = []
    before = {each: signal.signal(each, lambda *_: stop.set()) for each in wanted}
    try:
        yield stop
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
