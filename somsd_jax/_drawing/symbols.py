"""The papers' symbols for the library's names, in the TeX that both LaTeX and matplotlib read."""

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


def symbol_of(name: object) -> str | None:
    """None for a name that is not the library's."""
    if not isinstance(name, str):
        return None
    for part, wording in _WORDS.items():
        if part in name and (symbol := symbol_of(name.replace(part, "", 1))):
            return wording.format(symbol)
    return next((found.expand(tex) for form, tex in _SYMBOLS.items() if (found := re.fullmatch(form, name))), None)
