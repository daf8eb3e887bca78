"""What a result depends on besides its setting: code, input files, libraries and hardware."""

import ast
import hashlib
import inspect
import json
import os
import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info

from riskbook.experiments.spec import Experiment

_SOURCE_ROOT = Path(__file__).parents[2]
_LIBRARIES = ("riskbook", "numpy", "scipy", "pandas", "scikit-learn", "torch", "sdv", "ctgan")


def versions() -> dict[str, str]:
    """Versions of Python and of those numerical libraries that are installed."""
    found = {"python": platform.python_version()}
    for library in _LIBRARIES:
        for distribution in metadata.distributions(name=library):
            found.setdefault(library, distribution.version)
    return found


def hardware() -> dict[str, str | int | None]:
    """The processor and system, without anything that names the machine."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    build: Any = np.show_config(mode="dicts")
    blas = {
        f"{pool['internal_api']} {pool['version']} {pool.get('architecture', '')}".strip()
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return {
        "processor": model[1] if model else platform.processor(),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        # Processors of one name can differ in these, and so in how they round.
        "instructions": " ".join(build["SIMD Extensions"].get("found", ())),
        "blas": ", ".join(sorted(blas)),
    }


@cache
def processor() -> str:
    """The processor's name and instruction sets, which each cell records for itself."""
    return "{processor} ({instructions})".format(**hardware())


def same_arithmetic(meta: dict[str, Any]) -> bool:
    """Whether this machine has the processor type and the libraries of every cell of a run."""
    if set(meta.get("processors", ())) - {processor()}:
        return False
    then, now = meta["hardware"] | meta["versions"], hardware() | versions()
    compared = {*hardware(), *meta["versions"]} - {"cores", "riskbook"}
    return all(then.get(key) == now.get(key) for key in compared)


def _only_for_types(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"


def _imported_files(path: Path) -> set[Path]:
    """The files that ``path`` imports from this package or from its own folder."""
    modules, tree = [], ast.parse(path.read_bytes())
    tree.body = [node for node in tree.body if not _only_for_types(node)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules += [f"{node.module or ''}.{alias.name}" for alias in node.names]
            modules.append(node.module or "")
    files = set()
    for module in modules:
        root = _SOURCE_ROOT if module.split(".")[0] == "riskbook" else path.parent
        stem = root.joinpath(*module.split("."))
        files |= {Path(f"{stem}.py"), stem / "__init__.py"}
    return {file for file in files if file.is_file()}


def fingerprint(experiment: Experiment) -> str:
    """A digest of the cell's file, all it imports from here, its inputs and the libraries."""
    sources: set[Path] = set()
    waiting = {Path(inspect.getfile(experiment.cell))}
    while waiting:
        sources |= waiting
        waiting = {file for path in waiting for file in _imported_files(path)} - sources
    digests = [hashlib.sha256(p.read_bytes()).hexdigest() for p in [*sources, *experiment.inputs()]]
    identity = [experiment.name, experiment.cell.__qualname__, sorted(digests), versions()]
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
