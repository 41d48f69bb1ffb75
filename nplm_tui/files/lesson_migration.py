"""From a step of lesson format 1, which had eighteen views, to one that shows the same words."""

from typing import Any

import regex

# What a field held if the step left it out, whatever the model.
DEFAULTS = {
    "query": "bank",
    "second": "After the accident, my sister and I went to the",
    "left": "She borrowed the money from a bank",
    "right": "The boat drifted to the far bank",
    "sentence": "He poured himself a glass of snarfle",
    "taught": "river",
}
RETIRED_FIELDS = ("left", "right", "sentence", "unit")  # each meant something in one view only
_WORD = regex.compile(r"\w+(?:['’-]\w+)*")


def migrated(step: dict[str, Any]) -> dict[str, Any]:
    """The keys of the step that must change, with their new values."""
    given = step.get("fields", {})
    old = DEFAULTS | given
    fields = {name: text for name, text in given.items() if name not in RETIRED_FIELDS}
    # Company and In context ignored the settings, which Softmax and Compare obey.
    settings = step.get("settings", {}) | {"temperature": 1.0, "mix": 0.0}
    changes: dict[str, Any] = {}
    match step.get("view"):
        case "neighbors" | "map" | "senses":
            fields["query"] = old["query"]
            changes = {"view": "neighbors"}
        case "guess":
            last_word = ["", *_WORD.findall(old["sentence"])][-1]
            fields |= {"query": last_word, "sentence": old["sentence"]}
            changes = {"view": "neighbors", "focus": step.get("focus") or "sentence"}
        case "company":
            fields["scores"] = old["query"]
            changes = {"view": "softmax", "focus": step.get("focus") or "scores"}
            changes["settings"] = settings
        case "in-context":
            text, fields["second"] = _up_to_shared_word(old["left"], old["right"], old["query"])
            changes = {"view": "compare", "text": text, "settings": settings}
            if step.get("until") == "fields":  # the first sentence is now the text
                changes["until"] = "typing"
        case "forward-pass":
            changes = {"view": "network"}
            if regex.fullmatch(r"[0-9]{1,9}", unit := old.get("unit", "").strip()):
                changes["choices"] = {"unit": int(unit)}
        case "compare":
            fields["second"] = old["second"]
        case "teach":
            fields["taught"] = old["taught"]
            changes = {"choices": {"stage": "transfer"}}  # the table that used to be the whole view
    return changes if fields == given else changes | {"fields": fields}


def _up_to_shared_word(left: str, right: str, prefer: str) -> tuple[str, str]:
    """Cut both sentences after `prefer` or, if one lacks it, after their last shared word."""
    first, second = ({m[0]: m.end() for m in _WORD.finditer(text)} for text in (left, right))
    if not (shared := first.keys() & second.keys()):
        return left, right
    word = prefer if prefer in shared else max(shared, key=first.__getitem__)
    return left[: first[word]], right[: second[word]]
