"""Speed and memory with the bundled model, each beside a peer: `make bench`."""
