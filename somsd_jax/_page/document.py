"""The files of `browser/`, joined into one."""

import posixpath
import re
from importlib.resources import files
from string import Template

_STYLES = "base.css", "layout.css", "panels.css", "structures.css"
_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def document(data: str) -> str:
    """The page, with this packed data."""
    style = "\n".join(_source(f"styles/{name}") for name in _STYLES)
    return Template(_source("page.html")).substitute(style=style, script=_script("main.js", set()), data=data)


def _script(name: str, taken: set[str]) -> str:
    """A module, after those of its imports that are not yet taken. A page at a file's address cannot import."""
    if name in taken:
        return ""
    taken.add(name)
    source = _source(name)
    imports = [posixpath.normpath(posixpath.join(name, "..", path)) for path in _IMPORT.findall(source)]
    return "".join(_script(path, taken) for path in imports) + _EXPORT.sub("", _IMPORT.sub("", source))


def _source(name: str) -> str:
    return files("somsd_jax._page").joinpath("browser", *name.split("/")).read_text("utf-8")
