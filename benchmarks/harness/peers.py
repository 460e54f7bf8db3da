"""The programs that are timed, each in an environment of its own."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORKERS = ROOT / "workers"


@dataclass(frozen=True)
class Peer:
    """A program and the packages that it needs: from conda-forge for R, and by pip otherwise."""

    name: str
    packages: tuple[str, ...] = ()
    language: str = "python"

    def command(self, worker: str) -> list[str]:
        """What runs a worker, installing the peer first if need be.

        A Python worker is `module.function` in the workers folder, and an R worker a script there.
        """
        if self.language == "r":
            return [str(self._environment() / "bin" / "Rscript"), str(WORKERS / worker)]
        python = self._environment() / "bin" / "python" if self.packages else sys.executable
        return [str(python), str(WORKERS / "main.py"), worker]

    def _environment(self) -> Path:
        folder = ROOT / ".peers" / self.name.lower()
        record, wanted = folder / "installed.txt", "\n".join(self.packages)
        if record.exists() and record.read_text() == wanted:
            return folder
        print(f"Installing {self.name} in {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        for step in self._installation(folder):
            if subprocess.run(step, stdout=sys.stderr).returncode:
                raise SystemExit(f"Could not install {self.name}; see the messages above.")
        record.write_text(wanted)
        return folder

    def _installation(self, folder: Path) -> list[list[str]]:
        if self.language == "python":
            pip = [str(folder / "bin" / "python"), "-m", "pip", "install", "--quiet"]
            return [[sys.executable, "-m", "venv", str(folder)], [*pip, *self.packages]]
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if conda is None:
            raise SystemExit(f"{self.name} needs micromamba, mamba or conda on the PATH.")
        options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        return [[conda, "create", *options, "--prefix", str(folder), *self.packages]]


PRODUCT = Peer("sparsecoda")
