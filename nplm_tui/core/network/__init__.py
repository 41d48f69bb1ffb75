"""The network: its forward pass, its gradient, and one score opened up."""
