"""Builds libbmod in the checkout, and puts it in the package with bindings that are made from its header."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

import cffi
from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent.parent
BUILD = os.environ.get("BMOD_BUILD", "build")


def write_bindings(header: Path, module: Path) -> None:
    """cffi reads declarations alone, with no preprocessor."""
    text = re.sub(
        r"#ifdef __cplusplus.*?#endif", "", header.read_text(), flags=re.DOTALL
    )
    bindings = cffi.FFI()
    bindings.cdef(re.sub(r"^#.*", "", text, flags=re.MULTILINE))
    bindings.set_source("bmod._bindings", None)
    bindings.emit_python_code(str(module))


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        library, header = f"{BUILD}/libbmod.so", f"{BUILD}/include/bmod.h"
        make = ["make", f"-j{os.cpu_count()}", f"BUILD={BUILD}", library, header]
        subprocess.run(make, cwd=ROOT, check=True)
        package = Path(self.build_lib) / "bmod"
        subprocess.run(
            ["strip", "-o", package / "libbmod.so", ROOT / library], check=True
        )
        write_bindings(ROOT / header, package / "_bindings.py")


class ForOnePlatform(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", sysconfig.get_platform().replace("-", "_")


setup(
    version=(ROOT / "VERSION").read_text().strip(),
    distclass=ForOnePlatform,
    cmdclass={"build_py": BuildWithLibrary, "bdist_wheel": WheelForAnyPython},
)
