import numpy as np
import pandas as pd
import pytest
from scipy import stats

import somsd_jax as somsd
from tests.support import DATA, refused

A, B = [0.91, 0.95, 0.88, 0.97, 0.9], [0.93, 0.99, 0.89, 0.98, 0.96]
TABLE = pd.DataFrame({"method": ["a"] * 5 + ["b"] * 5, "seed": [*range(5)] * 2, "score": A + B})


def cells(text):
    return [[cell.strip() for cell in line[2:-2].split(" | ")] for line in text.splitlines()]


@pytest.mark.parametrize("confidence", [0.95, 0.5])
def test_means_and_differences_agree_with_scipys_tests(confidence):
    shuffled = TABLE.sample(frac=1, random_state=0)
    means = somsd.summarize(shuffled, "score", confidence=confidence)["score"]
    expected = [5, np.mean(B), np.std(B, ddof=1), *stats.ttest_1samp(B, 0).confidence_interval(confidence)]
    assert means.loc["b"].tolist() == pytest.approx(expected)
    found, test = somsd.compare(shuffled, "score", {"method": "a"}, confidence=confidence), stats.ttest_rel(B, A)
    assert found.index.tolist() == ["b"]
    expected = [5, 0.028, *test.confidence_interval(confidence), test.pvalue]
    assert found["score"].loc["b", ["n", "difference", "low", "high", "p"]].tolist() == pytest.approx(expected)


def test_one_seed_gaps_and_unequal_seeds_are_counted():
    table = TABLE.assign(other=[np.nan] * 5 + [1, 2, 3, 4, np.nan]).drop(index=[0, 1, 2, 3])
    found = somsd.summarize(table, ["score", "other"])
    assert found.xs("n", axis=1, level=1).to_numpy().tolist() == [[1, 0], [5, 4]]
    assert cells(somsd.format_table(found))[2:] == [
        ["a", "1", "0.9000", "-"],
        ["b", "5", "0.950 ± 0.050", "2.5 ± 2.1 (n = 4)"],
    ]
    with pytest.warns(UserWarning, match="no partner of the same seed are left out: 4"):
        paired = somsd.compare(table, "score", {"method": "a"})
    assert cells(somsd.format_table(paired))[2] == ["b", "1", "+0.06000", "-"]


def test_differences_that_do_not_vary_have_no_p():
    table = TABLE.assign(score=A + [a + 0.1 for a in A], same=A + A)
    assert somsd.compare(table, ["score", "same"], {"method": "a"}).xs("p", axis=1, level=1).isna().all(axis=None)


def test_pairs_agree_in_the_other_settings_where_the_baseline_has_them():
    rows = [(None, None, 1, 0), (None, None, 2, 10), ("repel", 0.1, 1, 1), ("repel", 0.1, 2, 12), ("repel", 0.5, 1, 3)]
    table = pd.DataFrame(
        [(*row[:3], seed, row[3] + seed) for row in [*rows, ("repel", 0.5, 3, 0)] for seed in (0, 1)],
        columns=["form", "strength", "size", "seed", "score"],
    )
    with pytest.warns(UserWarning, match="the same size, seed are left out: 2"):
        found = somsd.compare(table, "score", {"form": None}, by=["strength", "size"])["score"]
    assert found["n"].tolist() == [2, 2, 2, 0]
    assert found["difference"].tolist()[:3] == [1, 2, 3]


def test_a_sweeps_settings_and_levels_are_kept_apart():
    table = pd.read_csv(DATA / "version-2" / "sweep.csv")
    found = somsd.summarize(table, "e")
    assert found.index.names == ["context", "rule", "level"]
    assert found["e", "mean"].tolist() == table["e"].tolist()
    tops = table[table["level"] == table["levels"] - 1]
    assert somsd.compare(tops, "e", {"rule": "batch"})["e", "difference"].tolist() == [0, 0]
    with refused("they differ in level"):
        somsd.summarize(table, "e", ["context", "rule"])
    with refused("add a column for what tells them apart and give it as by="):
        somsd.summarize(pd.concat([table, table.assign(run=table["run"] + "0")]), "e")
    with pytest.warns(UserWarning, match="rows that differ in radius are averaged together"):
        somsd.summarize(pd.concat([table, table.assign(seed=1, radius=9.0)]), "e", ["context", "rule", "level"])


def test_latex_has_the_papers_symbols():
    table = TABLE.rename(columns={"score": "C_pi_1"}).assign(tiny=lambda own: own["C_pi_1"] * -1e-7)
    lines = somsd.format_table(somsd.compare(table, ["C_pi_1", "tiny"], {"method": "a"}), "latex").splitlines()
    assert [" ".join(line.split()) for line in lines] == [
        r"\begin{tabular}{lrrrrr}",
        r"\toprule",
        r"method & $n$ & $C_\pi(1)$ & $p$ & tiny & $p$ \\",
        r"\midrule",
        r"b & $5$ & $+0.028 \pm 0.027$ & $0.045$ & $-2.8 \times 10^{-9} \pm 2.7 \times 10^{-9}$ & $0.045$ \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    tiny = somsd.summarize(TABLE.eval("score = score / 1e6"), "score")
    assert "9.22e-07 ± 4.6e-08" in somsd.format_table(tiny)
    assert "95.0 ± 5.0" in somsd.format_table(somsd.summarize(TABLE.eval("score = 100 * score"), "score"), decimals=1)


def test_latex_has_no_sign_that_pdflatex_lacks():
    table = pd.DataFrame({"μ₁ = 0.1": ["d ≥ 2", "σ²"], "x": [np.inf, -np.inf]})
    lines = [" ".join(line.split()) for line in somsd.format_table(table, "latex").splitlines()]
    assert lines[2] == r"$\mu$${}_1$ = 0.1 & x \\"
    assert lines[4:6] == [r"d $\geq$ 2 & $\infty$ \\", r"$\sigma$${}^2$ & $-\infty$ \\"]


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("latex", r"{[}a\_b{]} \& 5\% \$x\textasciicircum{}2\$ \textbackslash{}input\{f\} \textbar{} -{}- \_c\_\textb"),
        ("markdown", r"\[a_b\] \& 5% \$x^2\$ \\input{f} \| -- \_c\_\\n"),
        ("text", r"[a_b] & 5% $x^2$ \input{f} | -- _c_\n"),
    ],
)
def test_users_text_stays_text(style, expected):
    text = "[a_b] & 5% $x^2$ \\input{f} | -- _c_\n"
    assert somsd.format_table(pd.DataFrame({text: [text]}), style).count(expected) == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: somsd.summarize(TABLE.drop(columns="seed"), "score"), "the table has no 'seed'"),
        (lambda: somsd.summarize(TABLE, "method"), "must hold finite numbers"),
        (lambda: somsd.summarize(TABLE.assign(score=np.inf), "score"), "must hold finite numbers"),
        (lambda: somsd.summarize(TABLE[:0], "score"), "has no rows"),
        (lambda: somsd.summarize(TABLE, "score", []), "they differ in method"),
        (lambda: somsd.summarize(TABLE, "score", confidence=95), "between 0 and 1"),
        (lambda: somsd.compare(TABLE, "score", {"method": "c"}), "method has the values a, b"),
        (lambda: somsd.compare(TABLE[:5], "score", {"method": "a"}), "nothing to compare"),
        (lambda: somsd.compare(TABLE, "score", "a"), "a column and its value"),
        (lambda: somsd.format_table(TABLE, "html"), "the style must be"),
    ],
)
def test_what_cannot_be_summarized_is_refused(call, message):
    with refused(message):
        call()
