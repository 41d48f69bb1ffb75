"""The sizes and parts of a network, in the paper's letters."""

from dataclasses import dataclass

MEMORY = 128  # how many tokens a memory holds; a Context must keep as many
SPANS = (4, 16, 64)  # each of its sums fades by 1 - 1/span with every token


@dataclass(frozen=True)
class Shape:
    context: int  # k, the tokens in the window
    embedding: int  # m
    hidden: int  # h, which may be 0
    direct: bool  # is there a W?
    tied: bool  # is E the same table as C?
    company: bool  # is there a second head, for the words found near a word?
    memory: bool = False  # does x end in fading sums of the text so far?

    @property
    def memory_length(self) -> int:
        """How many tokens the memory holds; 0 without one."""
        return MEMORY if self.memory else 0

    @property
    def reach(self) -> int:
        """How many tokens back the network can see."""
        return max(self.context, self.memory_length)

    @property
    def slots(self) -> int:
        """How many vectors stand end to end in x."""
        return self.context + (len(SPANS) if self.memory else 0)

    @property
    def paper_columns(self) -> int:
        """The width of U and W side by side."""
        return self.hidden + (self.slots * self.embedding if self.direct else 0)

    def tensors(self, vocabulary: int) -> dict[str, tuple[int, ...]]:
        """The name and size of each weight in a network of this shape."""
        V, m, h, x = vocabulary, self.embedding, self.hidden, self.slots * self.embedding
        sizes: dict[str, tuple[int, ...]] = {"C": (V, m), "H": (h, x), "d": (h,), "b": (V,)}
        if self.tied:
            sizes["P_U"] = (m, h)
        if self.tied and self.direct:
            sizes["P_W"] = (m, x)
        if not self.tied:
            sizes["UW"] = (V, self.paper_columns)
        if self.company:
            sizes |= {"A": (m, m), "b_company": (V,)}
        return sizes
