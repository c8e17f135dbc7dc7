"""Text and numbers as LaTeX that pdflatex compiles with no package."""

import re

from .._base.display import printable

_GREEK = (
    "α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ϑ vartheta ι iota κ kappa λ lambda "
    "μ mu µ mu ν nu ξ xi π pi ρ rho σ sigma ς varsigma τ tau υ upsilon φ varphi ϕ phi χ chi ψ psi ω omega "
    "Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi Ω Omega"
)
_SIGNS = (
    "≥ geq ≤ leq ≠ neq ≈ approx ≡ equiv ∼ sim ≪ ll ≫ gg ∝ propto ± pm ∓ mp × times ÷ div · cdot ∞ infty √ surd "
    "∑ sum ∏ prod ∂ partial ∇ nabla ∈ in ∉ notin ⊂ subset ⊆ subseteq ∪ cup ∩ cap ∅ emptyset ¬ neg ∧ wedge ∨ vee "
    "→ rightarrow ← leftarrow ↔ leftrightarrow ↑ uparrow ↓ downarrow ⇒ Rightarrow ℓ ell ‖ Vert"
)
_FORMULAS = {sign: "\\" + name for sign, name in re.findall(r"(\S) (\w+)", f"{_GREEK} {_SIGNS}")}
_FORMULAS |= {"−": "-", "′": "{}'", "°": r"{}^\circ"}
_FORMULAS |= {sign: "{}^" + plain for sign, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-", strict=True)}
_FORMULAS |= {sign: "{}_" + plain for sign, plain in zip("₀₁₂₃₄₅₆₇₈₉₊₋", "0123456789+-", strict=True)}

_ESCAPES = {sign: "\\" + sign for sign in "&%$#_{}"} | {sign: f"{{{sign}}}" for sign in "[]*"}
_ESCAPES |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_ESCAPES |= dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))  # TeX has only the Latin look-alikes.
_ESCAPES |= {sign: f"${formula}$" for sign, formula in _FORMULAS.items()}
_TRANSLATION = str.maketrans(_ESCAPES)


def text_in_latex(text: object) -> str:
    """Other scripts, such as Cyrillic, are left for the document's own fonts."""
    # Two hyphens would become a dash.
    return re.sub("-(?=-)", "-{}", printable(text).translate(_TRANSLATION))


def number_in_latex(text: str) -> str:
    """Such as `1.5e-07 ± 2e-08 (n = 3)`, or `-inf`."""
    text = re.sub(r"e\+?(-?)0*([0-9]+)", r" \\times 10^{\1\2}", text)
    return "$" + text.replace("inf", r"\infty").replace("±", r"\pm").replace(" (", r"\ (") + "$"
