"""From scores to words: sampling, generation and scoring."""
