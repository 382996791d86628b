"""usage: make_packages.py BUILD_FOLDER OUTPUT_FOLDER FORM... Packs a finished build; scripts/package runs this."""

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import project
import staging
import wheel_layout


def make_wheel(tree: Path, output: Path) -> Path:
    unpacked = tree.with_name("wheel")
    wheel_layout.lay_out(tree, unpacked)
    wheel = output / f"{project.STEM}-{project.WHEEL_TAG}.whl"
    wheel_layout.pack(unpacked, tree.with_name(wheel.name))
    shutil.move(tree.with_name(wheel.name), wheel)
    return wheel


def _cpack(generator: str, name: str, tree: Path, output: Path, **more: str) -> Path:
    folder = tree.with_name("cpack")
    settings = {"PACKAGE_VERSION": project.VERSION, "PACKAGE_DESCRIPTION_SUMMARY": project.PROJECT["description"],
                "INSTALLED_DIRECTORIES": f"{tree};/", "PACKAGE_DIRECTORY": folder, "PACKAGE_FILE_NAME": name, **more}
    command = ["cpack", "-G", generator, "--config", str(project.ROOT / "packaging/CPackConfig.cmake")]
    for setting, value in settings.items():
        command += ["-D", f"CPACK_{setting}={value}"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    (package,) = folder.glob(f"{name}.*")
    return Path(shutil.move(package, output / package.name))


def make_tarball(tree: Path, output: Path) -> Path:
    return _cpack("TGZ", f"heddle-{project.VERSION}-linux-{platform.machine()}", tree, output)


def make_deb(tree: Path, output: Path) -> Path:
    """Under /opt, bin/nvcc and the headers shadow nothing of NVIDIA's. debian/postinst links the commands."""
    machine = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
    return _cpack("DEB", f"heddle_{project.VERSION}_{machine}", tree, output, DEBIAN_PACKAGE_ARCHITECTURE=machine,
                  INSTALLED_DIRECTORIES=f"{tree};/opt/heddle")


def make_folder(tree: Path, output: Path) -> Path:
    return shutil.copytree(tree, output / "heddle", symlinks=True)


FORMS = {"wheel": make_wheel, "tarball": make_tarball, "deb": make_deb, "folder": make_folder}


def main() -> None:
    build, output = (Path(path).absolute() for path in sys.argv[1:3])
    if unknown := set(sys.argv[3:]) - set(FORMS):
        sys.exit(f"error: there is no form `{unknown.pop()}`; the forms are {', '.join(FORMS)}")
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        tree = Path(scratch, "heddle")
        staging.stage(build, tree)
        for form in sys.argv[3:]:
            package = FORMS[form](tree, output)
            print(package, f"({package.stat().st_size / 1e6:.1f} MB)" if package.is_file() else "", flush=True)


if __name__ == "__main__":
    main()
