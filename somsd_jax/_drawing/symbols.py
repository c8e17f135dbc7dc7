"""The papers' symbols for the library's names, in the TeX that both LaTeX and matplotlib read, and plain names."""

import re

_SYMBOLS = {
    r"mu": r"$\\mu$",
    r"mu([123])": r"$\\mu_\1$",
    r"([eE])": r"$\1$",
    r"E_(som|somsd)": r"$E_\\mathrm{\1}$",
    r"C_([0-9]+)": r"$C(\1)$",
    r"C_pi_([0-9]+)": r"$C_\\pi(\1)$",
    r"sigma_gamma_([0-9]+)": r"$\\sigma_\\gamma^2(\1)$",
}
_WORDS = {"test_": "test {}", "_per_vertex": "{} per vertex", "_contributing": "{}, contributing units"}

_SUM, _MEAN = "sum over the vertices", "mean over the vertices"
_CONTRIBUTING = "mean over the units with something to measure"
_PLAIN = {
    r"E_som": ("total input error", _SUM),
    r"E_somsd": ("total label error", _SUM),
    r"E_som_per_vertex": ("input error", _MEAN),
    r"E_somsd_per_vertex": ("label error", _MEAN),
    r"label_error": ("mean label error", "over the vertices, during the epoch"),
    r"e": ("subgraph purity", "mean over the units in use"),
    r"E": ("graph purity", "mean over the units in use"),
    r"C_[0-9]+": ("receptive variance", "mean over all units"),
    r"C_contributing_[0-9]+": ("receptive variance", _CONTRIBUTING),
    r"C_pi_[0-9]+": ("path variance", "mean over all units"),
    r"C_pi_contributing_[0-9]+": ("path variance", _CONTRIBUTING),
    r"sigma_gamma_[0-9]+": ("context variance", "mean over all units"),
}


def symbol_of(name: object) -> str | None:
    """None for a name that is not the library's."""
    if not isinstance(name, str):
        return None
    for part, wording in _WORDS.items():
        if part in name and (symbol := symbol_of(name.replace(part, "", 1))):
            return wording.format(symbol)
    return next((found.expand(tex) for form, tex in _SYMBOLS.items() if (found := re.fullmatch(form, name))), None)


def plain_name(name: object) -> str | None:
    """Of an index, such as "subgraph purity" for e."""
    words = _words_for(name)
    return words and ("test " if str(name).startswith("test_") else "") + words[0]


def meaning_of(name: object) -> str | None:
    """The plain name, and what the index is a sum or a mean of."""
    words = _words_for(name)
    return words and ", ".join(words)


def _words_for(name: object) -> tuple[str, str] | None:
    return next((words for form, words in _PLAIN.items() if re.fullmatch(f"(test_)?{form}", str(name))), None)
