"""The trigram and its counts."""
