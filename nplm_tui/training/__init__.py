"""Training: the only part of the package that uses PyTorch.

`run.train` takes a `config.TrainingConfig` from start to finish. Without PyTorch, `data` reads
the text, chooses its `vocabulary` and a `recipe`. With it, `loop` steps the `trainer`, which
draws `batches`, takes the `losses` of the `network`, and hands their gradient to the `optimizer`.
"""
