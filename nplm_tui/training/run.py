"""A whole run: step, evaluate, keep the best, save, and stop at the right time."""

import math
import statistics
import time
from dataclasses import asdict, replace
from threading import Event

import numpy as np

from nplm_tui.core.network.model import Network
from nplm_tui.core.trigram import count_tokens
from nplm_tui.errors import TrainingError
from nplm_tui.files.companions import remove_companions
from nplm_tui.files.container import header_of
from nplm_tui.files.counts_file import counts_path, write_counts
from nplm_tui.files.decisions import NOTE, log
from nplm_tui.files.model_file import StoredModel, write_model
from nplm_tui.files.run_origin import Origin, fingerprint
from nplm_tui.files.text import Reader
from nplm_tui.training.data import TrainingData
from nplm_tui.training.hardware import Hardware, use_hardware
from nplm_tui.training.job import Job
from nplm_tui.training.network import TorchNetwork, untrained
from nplm_tui.training.progress_file import BestEvaluation, SavedRun, progress_path, write_progress
from nplm_tui.training.recipe import Recipe, is_short_run
from nplm_tui.training.report import Listener, Occasion, Report
from nplm_tui.training.signals import stop_requests
from nplm_tui.training.trainer import Trainer, is_milestone, measure_perplexity

EVALUATIONS, FEWEST_EVALUATIONS = 20, 3
LEARNED_PER_EVALUATED = 8  # tokens; a run of an epoch or two is evaluated less often
EVALUATED_TOKENS = 20_000  # on the way; the last figure is on all the validation text
PATIENCE = 3  # evaluations clearly worse than the best, before stopping early
NOISE = 1.02  # while the rate is high, perplexity wanders about this much
DIVERGED = 100  # nats; a uniform guess scores about 10
REPORT_SECONDS = 0.5
SAVE_SECONDS = 60


def train(job: Job, data: TrainingData, listener: Listener) -> bool:
    """True if the run finished, and False if it was stopped and saved."""
    with use_hardware(job.device, job.precision) as hardware, stop_requests() as stop:
        return Run(job, data, hardware, listener).go(stop)


class Run:
    def __init__(
        self, job: Job, data: TrainingData, hardware: Hardware, listener: Listener
    ) -> None:
        self.job, self.data, self.hardware, self.listener = job, data, hardware, listener
        if not hardware.agree(data.checksum, data.progress.step if data.progress else 0):
            raise TrainingError(
                "Every process needs the same text and, to resume, the same saved run."
            )
        self._counts = count_tokens(data.train, len(data.tokenizer))
        self.progress = progress = data.progress or self._begin()
        self.trainer = self._trainer(progress.best, progress.recipe, progress.steps)
        self.trainer.restore(progress.step, progress.state)
        evaluated = LEARNED_PER_EVALUATED * min(len(data.valid), EVALUATED_TOKENS)
        affordable = progress.steps * progress.recipe.batch // evaluated
        self._evaluations = min(max(affordable, FEWEST_EVALUATIONS), EVALUATIONS)
        self._companions_written = False
        self._has_saved = progress.record.step > 0
        self._losses: list[float] = []
        self._loss = math.log(progress.record.perplexity)
        self._first_step, self._stepping_seconds = progress.step, 0.0
        self._started = self._reported = self._saved = time.monotonic()

    def go(self, stop: Event) -> bool:
        trainer, progress = self.trainer, self.progress
        opening = self._perplexity() if trainer.step else progress.record.perplexity
        self._report("evaluation", opening, trainer.result.to_numpy())
        while trainer.step < trainer.steps and not (
            progress.stops_early and progress.record.misses >= PATIENCE
        ):
            if self.hardware.total(stop.is_set()):
                self._stop()
                return False
            self._step()
            if is_milestone(trainer.step, trainer.steps, self._evaluations):
                self._evaluate()
            elif time.monotonic() > self._saved + SAVE_SECONDS:
                self._save_progress()
            elif time.monotonic() > self._reported + REPORT_SECONDS:
                self._report("step")
        self._finish()
        return True

    def _begin(self) -> SavedRun:
        data = self.data
        if self.job.minutes and data.brief:
            run = self._plan(data.brief)
            if is_short_run(run.recipe, len(data.train)):
                log.warning(
                    f"{NOTE}The network is a small one, which learns more in so short a time."
                    " (--shape large gives the usual one.)"
                )
                return run
        return self._plan(data.recipe)

    def _plan(self, recipe: Recipe) -> SavedRun:
        data = self.data
        start = data.start or untrained(recipe.shape, self._counts, recipe.seed)
        trial = self._trainer(start, recipe, steps=1000)
        began = time.monotonic()
        record = BestEvaluation(
            measure_perplexity(trial.network, data.valid, self.hardware, EVALUATED_TOKENS)
        )
        evaluating = EVALUATIONS * self.hardware.mean(time.monotonic() - began)
        steps = recipe.epochs * len(data.train) / recipe.batch
        if self.job.minutes:
            seconds = max(self.job.minutes * 60 - evaluating, self.job.minutes * 30)
            steps = seconds / self._seconds_per_step(trial)
            recipe = replace(recipe, epochs=steps * recipe.batch / len(data.train))
        return SavedRun(
            recipe=recipe,
            tokenizer=data.tokenizer,
            token_counts=data.token_counts,
            text_checksum=data.checksum,
            steps=math.ceil(steps),
            stops_early=not self.job.minutes and "epochs" not in self.job.choices,
            best=start,
            record=record,
            replaces=header_of(self.job.out).get("checksum"),
            origin=self._origin(),
        )

    def _origin(self) -> Origin:
        job = self.job
        reads_plainly = replace(job.reader, progress=Reader().progress) == Reader()
        is_plain = reads_plainly and not (job.valid or job.weights)
        init = str(job.init.absolute()) if job.init else None
        return Origin(fingerprint(job.files) if is_plain else None, init)

    def _trainer(self, network: Network, recipe: Recipe, steps: int) -> Trainer:
        return Trainer(network, self.data.train, self._counts, recipe, steps, self.hardware)

    def _seconds_per_step(self, trial: Trainer) -> float:
        times = []
        for _ in range(9):
            began = time.monotonic()
            trial.advance()
            times.append(time.monotonic() - began)
        return self.hardware.mean(statistics.median(times))

    def _step(self) -> None:
        began = time.monotonic()
        self._losses.append(self.trainer.advance())
        self._stepping_seconds += time.monotonic() - began
        if not self._losses[-1] < DIVERGED:  # true of NaN too
            raise self._diverged()

    def _perplexity(self) -> float:
        perplexity = measure_perplexity(
            self.trainer.result, self.data.valid, self.hardware, EVALUATED_TOKENS
        )
        if not math.log(perplexity) < DIVERGED:
            raise self._diverged()
        return perplexity

    def _diverged(self) -> TrainingError:
        kept = f" {self.job.out} keeps the best weights." if self._has_saved else ""
        advice = "try a lower --rate and --table-rate"
        return TrainingError(f"Training diverged at step {self.trainer.step}; {advice}.{kept}")

    def _evaluate(self) -> None:
        perplexity = self._perplexity()
        network, progress = self.trainer.result.to_numpy(), self.progress
        progress.record.misses += perplexity > NOISE * progress.record.perplexity
        if perplexity < progress.record.perplexity:
            progress.best, progress.record = network, BestEvaluation(perplexity, self.trainer.step)
        self._save_progress()
        if progress.best is network:
            self._save_model(network, progress.record)
        self._report("evaluation", perplexity, network)

    def _stop(self) -> None:
        """Save the latest weights if they are the best. The run's own record stays as it
        was, so that resuming ends where an unbroken run would."""
        record, network, perplexity = self.progress.record, self.progress.best, self._perplexity()
        self._save_progress()
        if perplexity < record.perplexity:
            record, network = (
                BestEvaluation(perplexity, self.trainer.step),
                self.trainer.result.to_numpy(),
            )
        if record.step:
            self._save_model(network, record)
        self._report("stopped", record.perplexity if record.step else None)

    def _finish(self) -> None:
        best, record = self.progress.best, self.progress.record
        if not record.step and self._may_keep_the_last():
            self._say_no_better(record.perplexity, perplexity := self._perplexity())
            best, record = (
                self.trainer.result.to_numpy(),
                BestEvaluation(perplexity, self.trainer.step),
            )
        if record.step:
            if len(self.data.valid) > EVALUATED_TOKENS:
                network = TorchNetwork(best.shape, best.weights).to(self.hardware.device)
                perplexity = measure_perplexity(network, self.data.valid, self.hardware)
                record = replace(record, perplexity=perplexity)
            self._save_model(best, record)
        if self.hardware.leads:
            progress_path(self.job.out).unlink(missing_ok=True)
        if not record.step:
            raise TrainingError(
                "Training never improved on the validation text, so no model was written; "
                "try more text, or a lower --rate and --table-rate."
            )
        self._report("finished", record.perplexity, best)

    def _say_no_better(self, began: float, ended: float) -> None:
        log.warning(
            f"{NOTE}The run ended {'worse' if ended > began else 'no better'} than it began:"
            f" validation perplexity went from {began:,.1f} to {ended:,.1f}. Its last weights are"
            " kept, since its length was set."
        )

    def _may_keep_the_last(self) -> bool:
        """Going on from a good model may not beat it, and is still work that was asked for."""
        replaces_a_model = self.hardware.total(self.hardware.leads and self.job.out.exists())
        return bool(self.job.init) and not self.progress.stops_early and not replaces_a_model

    def _save_progress(self) -> None:
        progress = self.progress
        progress.step, progress.state = self.trainer.step, self.trainer.state()
        if not all(np.isfinite(tensor).all() for tensor in progress.state.values()):
            raise self._diverged()
        if self.hardware.leads:
            write_progress(progress_path(self.job.out), progress)
        self._saved = time.monotonic()

    def _save_model(self, network: Network, record: BestEvaluation) -> None:
        if not self.hardware.leads:
            return
        out, data, stored = self.job.out, self.data, self._stored(network, record)
        write_model(out, stored)
        self._has_saved = True
        if not self._companions_written:
            remove_companions(out, keep=["resume"])
            if data.trigram is not None:
                write_counts(counts_path(out), data.trigram, data.seen, stored)
            self._companions_written = True

    def _stored(self, network: Network, record: BestEvaluation) -> StoredModel:
        training = asdict(self.progress.recipe) | {
            "steps": record.step,
            "tokens_seen": record.step * self.progress.recipe.batch,
            "valid_perplexity": record.perplexity,
        }
        return StoredModel(network, self.data.tokenizer, self.progress.token_counts, training)

    def _report(
        self,
        event: Occasion,
        perplexity: float | None = None,
        network: Network | None = None,
    ) -> None:
        self._reported = time.monotonic()
        if self._losses:
            self._loss, self._losses = sum(self._losses) / len(self._losses), []
        step, steps = self.trainer.step, self.trainer.steps
        taken = step - self._first_step
        speed = taken * self.trainer.recipe.batch / self._stepping_seconds if taken else 0.0
        going = taken and event in ("step", "evaluation")
        left = (steps - step) * (self._reported - self._started) / taken if going else 0.0
        if self.hardware.leads:
            report = Report(
                event, step, steps, self._loss, speed, left, self._has_saved, perplexity
            )
            self.listener(report, self._stored(network, self.progress.record) if network else None)
