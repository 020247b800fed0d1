"""Makes installed environments out of wheels, without an installer."""

import io
import zipfile

from support.binaries import library
from support.packages import torch_wheel, wheel

GENERAL = "sm_70 sm_80 sm_90"


class Environment:
    def __init__(self, prefix, python="3.12"):
        self.prefix = prefix
        self.site = prefix / f"lib/python{python}/site-packages"
        self.site.mkdir(parents=True)
        (prefix / "pyvenv.cfg").write_text("include-system-site-packages = false\n")

    def install(self, *files):
        for file in files:
            zipfile.ZipFile(io.BytesIO(file.content)).extractall(self.site)
        return self

    def add(self, name, version, files=None, **options):
        return self.install(wheel(name, version, files, **options))

    def add_torch(self, version="2.8.0", cuda="12.6", images=GENERAL, **options):
        return self.install(torch_wheel(version, cuda, images, **options))


def named_library(soname, *modules, source="", options=()):
    return library(*modules, source=source, options=(f"-Wl,-soname,{soname}", *options))


def linked_to(folder, **libraries):
    """The options that make a library need these, given by any key as (name, bytes)."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in libraries.values():
        (folder / name).write_bytes(content)
    return ("-Wl,--no-as-needed", *(str(folder / name) for name, _ in libraries.values()), "-Wl,--as-needed")
