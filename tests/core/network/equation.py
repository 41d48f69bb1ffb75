"""The network as its docs describe it, a token at a time, sharing no code with the package."""

import numpy as np

PAD, PARAGRAPH = 0, 1


def the_x(C, shape, text, cat=np.concatenate):
    seen = []  # the latest first
    for token in reversed(list(text)):
        if token == PAD or (token == PARAGRAPH and not shape.memory):
            break
        seen.append(int(token))
    slots = [C[token] for token in (seen + [PAD] * shape.context)[: shape.context]]
    for span in (4, 16, 64) if shape.memory else ():
        total = 0 * C[PAD]
        for token in set(seen[:128]):
            total = total + (2 / span) ** 0.5 * (1 - 1 / span) ** seen.index(token) * C[token]
        slots.append(total)
    return cat(slots)


def the_scores(w, shape, x, tanh=np.tanh):
    """y = b + Wx + U tanh(d + Hx), with U and W written out."""
    U = w["C"] @ w["P_U"] if shape.tied else w["UW"][:, : shape.hidden]
    y = w["b"] + U @ tanh(w["d"] + w["H"] @ x)
    if shape.direct:
        W = w["C"] @ w["P_W"] if shape.tied else w["UW"][:, shape.hidden :]
        y = y + W @ x
    return y


def the_equation(w, shape, text, cat=np.concatenate, tanh=np.tanh):
    return the_scores(w, shape, the_x(w["C"], shape, text, cat), tanh)


def log_softmax(y):
    return y - np.logaddexp.reduce(y.astype(np.float64))
