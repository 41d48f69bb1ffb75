"""Text as tokens: tokenizers, the context and the lexicon."""
