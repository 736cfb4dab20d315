import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.servers.harness import settings_for


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }


class TemporaryFolder:
    def __enter__(self):
        self._parent = TemporaryDirectory(prefix="provisa-files-")
        self.path = Path(self._parent.name) / "published"
        return self

    def __exit__(self, *_):
        self._parent.cleanup()

    def settings(self):
        return settings_for("files", path=str(self.path))

    def save(self):
        return files_in(self.path)

    def restore(self, saved):
        self.wipe()
        for name, content in saved.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content)

    def wipe(self):
        if self.path.exists():
            shutil.rmtree(self.path)
