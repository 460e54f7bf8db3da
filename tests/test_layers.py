"""Each layer imports only from the layers that docs/architecture.md allows."""

import ast
from pathlib import Path

import pytest

import sparsecoda
from sparsecoda import catalogue
from sparsecoda.selection import network
from sparsecoda.selection.regression import model
from sparsecoda.solvers.contrast import losses

PACKAGE = Path(sparsecoda.__file__).parent
BASE = {"catalogue", "errors", "settings", "extras", "keywords"}
FRONT_END = {"data", "records", "io", "report", "workflows", "datasets"}
MAY_IMPORT = {
    **{name: set() for name in BASE},
    "kernels": set(),
    "solvers": {"kernels"},
    "data": set(),
    "selection": {"solvers", "data"},
    "records": {"data"},
    "io": {"data", "records"},
    "report": {"data", "records", "io"},
    "workflows": {"solvers", "data", "selection", "records", "io", "report"},
    "datasets": {"data", "io"},
    "cli": FRONT_END,
    "estimators": FRONT_END,
    "qiime": FRONT_END,
}


def imports_of(layer):
    files = [*PACKAGE.glob(f"{layer}/**/*.py"), *PACKAGE.glob(f"{layer}.py")]
    assert files
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_layer_is_listed():
    found = {path.stem for path in PACKAGE.iterdir() if path.suffix == ".py" or path.is_dir()}
    assert {name for name in found if not name.startswith("_")} == set(MAY_IMPORT)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports(layer):
    modules = set(imports_of(layer))
    layers = {name.split(".")[1] for name in modules if name.startswith("sparsecoda.")}
    assert layers & set(MAY_IMPORT) <= MAY_IMPORT[layer] | BASE | {layer}
    libraries = {name.split(".")[0] for name in modules}
    assert "sklearn" not in libraries or layer == "estimators"
    assert not any(name.startswith("scipy.stats") for name in modules)


def test_the_catalogue_names_what_is_implemented():
    assert set(catalogue.LOSSES) == set(losses.LOSSES)
    assert set(catalogue.REGRESSION_RULES) == set(model.RULES)
    assert set(catalogue.NETWORK_RULES) == set(network.RULES)
