"""Run the site's notebooks, solved labs and starters as a reader would; report time and memory.

Each runs from an empty folder, on one core, in a new venv that starts with a kernel and nothing
else. Its own first cell installs the rest, so this needs PyPI.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

MAX_SECONDS, MAX_MEGABYTES = 60, 1000
CUDA_MEGABYTES = 400  # what pip's torch adds to the CPU build on Linux, even with no GPU
START = "import time as _time; _start = _time.perf_counter()"
# ru_maxrss counts bytes on macOS and kibibytes on Linux.
FINISH = """
import resource, sys
unit = 1 if sys.platform == "darwin" else 1024
print(_time.perf_counter() - _start, unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def make_kernel(folder: Path) -> None:
    os.environ.pop("PYTHONPATH", None)
    venv.create(folder, with_pip=True, symlinks=True)
    python = folder / "bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "ipykernel"], check=True)
    register = ["-m", "ipykernel", "install", "--sys-prefix", "--name", "reader"]
    subprocess.run([python, *register], check=True, stdout=subprocess.DEVNULL)
    os.environ["JUPYTER_PATH"] = str(folder / "share/jupyter")
    os.environ["PATH"] = f"{python.parent}{os.pathsep}{os.environ['PATH']}"


def measure(path: Path, wheel: Path) -> tuple[float, float]:
    """Seconds and megabytes after the first cell, which is pointed at this build's wheel."""
    notebook, cell = nbformat.read(path, 4), nbformat.v4.new_code_cell
    install, *cells = notebook.cells
    install.source = re.sub(r'(?<=--quiet ).*".+"', f'"{wheel.as_uri()}"', install.source)
    notebook.cells = [install, cell(START), *cells, cell(FINISH)]
    with tempfile.TemporaryDirectory() as empty:
        client = NotebookClient(notebook, timeout=1200, kernel_name="reader", coalesce_streams=True)
        client.execute(cwd=empty)
    seconds, peak = map(float, notebook.cells[-1].outputs[0].text.split())
    return seconds, peak / 1e6


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=[""], help="parts of paths, such as 03-")
    parser.add_argument("--site", type=Path, default=Path(__file__).parents[1] / "_build/html")
    options = parser.parse_args()
    site = options.site.resolve()
    folders = ("_sources/notebooks", "labs/solved", "projects")
    paths = [path for folder in folders for path in site.glob(f"{folder}/*.ipynb")]
    paths = [p for p in paths if any(part in str(p.relative_to(site)) for part in options.patterns)]
    if not paths:
        parser.error(f"{site} has no such notebook. Run make book first.")
    # Those that install least go first, so that none can lean on what another installed.
    paths.sort(key=lambda path: (nbformat.read(path, 4).cells[0].source.count("%pip"), path))

    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[variable] = "1"
    if os.environ.get("RISKBOOK_DATA"):
        os.environ["RISKBOOK_DATA"] = str(Path(os.environ["RISKBOOK_DATA"]).resolve())
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        make_kernel(Path(folder))
        for path in paths:
            try:
                seconds, megabytes = measure(path, next(site.glob("downloads/*.whl")))
                cuda = sys.platform == "linux" and "torch" in nbformat.read(path, 4).cells[0].source
                bad = seconds > MAX_SECONDS or megabytes > MAX_MEGABYTES + cuda * CUDA_MEGABYTES
                outcome = f"{seconds:5.1f} s {megabytes:5.0f} MB" + " OVER" * bad
            except CellExecutionError as error:
                bad, outcome = True, f"FAILED with {error.ename}: {error.evalue}"
            print(f"{path.parent.name + '/' + path.stem:30} {outcome}", flush=True)
            failed |= bad
    return failed


if __name__ == "__main__":
    sys.exit(main())
