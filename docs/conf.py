"""The manual as a site, for Sphinx. docs/architecture.md has the command.

The site's source is the whole checkout, so a link that works on a git host works here too.
"""

import ast
import inspect
import re
import shutil
import textwrap
from functools import cached_property
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

import somsd_jax

project = html_title = "somsd_jax"
release = somsd_jax.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md"]
exclude_patterns = [".*", "node_modules", "site"]  # Or they would be walked.
myst_heading_anchors = 4
smartquotes = False  # It would turn a flag's two hyphens into a dash.

default_role = "literal"  # The docstrings mark code as Markdown does.
autodoc_default_options = {"members": True, "undoc-members": True}
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_inherit_docstrings = False
autodoc_typehints = "none"  # Evaluated, an alias such as ArrayLike fills lines. `_as_written` puts them back.
napoleon_custom_sections = [("Attributes", "params_style")]
add_module_names = False
maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_copy_source = html_show_copyright = False

_MODULES = ["somsd_jax", *(f"somsd_jax.{name}" for name in ("core", "indices", "plots", "datasets", "estimators"))]


def _add_directives(_: Sphinx, page: str, source: list[str]) -> None:
    """They are added here, because a git host would show them as code."""
    if page == root_doc:
        # The README's table is the one list of pages. A page that it leaves out fails the build.
        pages = re.findall(r"\]\(([\w/]+)\.md\)", source[0].partition("\n## Manual")[2])
        source[0] += "\n```{toctree}\n:hidden:\n\n" + "\n".join(dict.fromkeys(pages)) + "\n```\n"
    if page == "docs/api":
        source[0] += "".join(f"\n## {name}\n\n```{{eval-rst}}\n.. automodule:: {name}\n```\n" for name in _MODULES)


def _as_written(_: Sphinx, kind: str, name: str, member: Any, *found: Any) -> tuple[str, str | None] | None:
    """A signature as it stands in the source."""
    fields = getattr(member, "__dataclass_fields__", ())
    if kind == "class" and any(field.startswith("_") for field in fields):
        return "", None  # The library alone builds these.
    function = vars(member).get("__init__") if kind == "class" and not fields else member
    if kind not in ("function", "method", "class") or function is None or inspect.isclass(function):
        return None
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    arguments = re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(definition.args))
    return f"({arguments})", None if kind == "class" else ast.unparse(definition.returns).strip("'")


def _is_left_out(_: Sphinx, kind: str, name: str, member: Any, *found: Any) -> bool | None:
    """Fields, which their class's docstring lists; what training calls on a rule; scikit-learn's own methods."""
    is_method = callable(member) or isinstance(member, property | cached_property | classmethod)
    of_a_rule = getattr(member, "__qualname__", "").startswith(("Batch.", "Online."))
    is_field = kind != "module" and not is_method
    return is_field or of_a_rule or re.fullmatch(r"set_\w+_request", name) is not None or None


def _add_home_page(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", _add_directives)
    app.connect("autodoc-process-signature", _as_written)
    app.connect("autodoc-skip-member", _is_left_out)
    app.connect("build-finished", _add_home_page)
