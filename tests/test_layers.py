"""Each layer imports only from the layers that docs/architecture.md allows."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

import sparsecoda
from sparsecoda import catalogue
from sparsecoda.network import rules as network_rules
from sparsecoda.regression import rules as regression_rules
from sparsecoda.solvers.contrast import losses

PACKAGE = Path(sparsecoda.__file__).parent
BASE = {"catalogue", "errors", "notes", "options", "extras", "memory"}
TOOLS = {"study", "resampling", "parallel", "solvers"}
RESULTS = {"study", "regression", "network", "alignment", "analysis"}
FRONT_END = RESULTS | {
    "request",
    "resampling",
    "parallel",
    "io",
    "report",
    "workflows",
    "datasets",
    "api",
}
MAY_IMPORT = {
    **{name: set() for name in BASE},
    "kernels": set(),
    "solvers": {"kernels"},
    "resampling": set(),
    "parallel": set(),
    "study": {"resampling"},
    "regression": TOOLS,
    "network": TOOLS,
    "alignment": TOOLS | {"regression", "network"},
    "analysis": RESULTS,
    "io": RESULTS,
    "request": RESULTS | {"io", "parallel"},
    "report": RESULTS | {"io", "request"},
    "datasets": {"study", "io"},
    "workflows": FRONT_END - {"api"},
    **dict.fromkeys(["api", "cli", "estimators", "qiime"], FRONT_END),
}


def imports_in(code, package):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imports_of(layer):
    files = [*PACKAGE.glob(f"{layer}/**/*.py"), *PACKAGE.glob(f"{layer}.py")]
    assert files
    for file in files:
        yield from imports_in(
            file.read_bytes(), ".".join(file.relative_to(PACKAGE.parent).parent.parts)
        )


def test_relative_imports_are_seen():
    found = imports_in("from ..cli import main\nfrom .. import report", "sparsecoda.study")
    assert list(found) == ["sparsecoda.cli.main", "sparsecoda.report"]


def test_every_layer_is_listed():
    found = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {name.removesuffix(".py") for name in found if name[0] != "_"} == set(MAY_IMPORT)


@pytest.mark.parametrize("layer", sorted(MAY_IMPORT))
def test_imports(layer):
    modules = set(imports_of(layer))
    layers = {name.split(".")[1] for name in modules if name.startswith("sparsecoda.")}
    assert layers & set(MAY_IMPORT) <= MAY_IMPORT[layer] | BASE | {layer}
    libraries = {name.split(".")[0] for name in modules}
    assert "sklearn" not in libraries or layer == "estimators"
    assert not any(name.startswith("scipy.stats") for name in modules)


def test_the_catalogue_names_what_is_implemented():
    assert set(catalogue.LOSSES) == set(losses.LOSSES)
    assert set(catalogue.REGRESSION_RULES) == set(regression_rules.RULES)
    assert set(catalogue.NETWORK_RULES) == set(network_rules.RULES)
