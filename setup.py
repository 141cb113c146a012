"""Has CMake build the Python package and the vbake command, for pip.

VBAKE_BUILD_DIR may name a build folder to reuse. Otherwise all is built in build-wheel/.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pybind11
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.install_scripts import install_scripts

SOURCE = Path(__file__).resolve().parent
OWN_FOLDER = "build-wheel"
BUILD = Path(os.environ.get("VBAKE_BUILD_DIR") or SOURCE / OWN_FOLDER / "cmake").resolve()


def install(component: str, folder: Path) -> None:
    subprocess.run(
        [
            "cmake",
            "--install",
            BUILD,
            "--strip",
            "--component",
            component,
            "--prefix",
            folder.resolve(),
        ],
        check=True,
    )


class BuildWithCMake(build_ext):
    def run(self) -> None:
        if shutil.which("cmake") is None:
            sys.exit(
                "CMake is missing. `scripts/install-packages build python` installs all that "
                "vbake builds with."
            )
        options = [
            "-DVBAKE_PYTHON=ON",
            f"-DPython_EXECUTABLE={sys.executable}",
            f"-Dpybind11_DIR={pybind11.get_cmake_dir()}",
        ]
        if "VBAKE_BUILD_DIR" not in os.environ:
            options += ["--preset", "release", "-DVBAKE_TESTS=OFF"]
        subprocess.run(["cmake", "-S", SOURCE, "-B", BUILD, *options], check=True)
        subprocess.run(["cmake", "--build", BUILD, "--target", "vbake", "vbake_python"], check=True)
        install("python_package", Path(self.build_lib))


class InstallCommand(install_scripts):
    def run(self) -> None:
        install("python_command", Path(self.install_dir))


setup(
    version=re.findall(r"project\(vbake VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[0],
    packages=[],
    ext_modules=[Extension("vbake._core", [])],
    cmdclass={"build_ext": BuildWithCMake, "install_scripts": InstallCommand},
    options={"build": {"build_base": OWN_FOLDER}},
)
