"""Finds the tests: `.test`, `.ptx` and `.ll` files with RUN lines, and in e2e/ each program beside its output."""

# ruff: noqa: F821 - lit defines `config`.
import os

import lit.formats

build = config.heddle_build_dir
config.name = "heddle"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test", ".ptx", ".ll"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "test")

tool_folders = [os.path.join(build, "bin"), os.path.join(build, "libexec", "heddle"), config.llvm_tools_dir]
config.environment["PATH"] = os.pathsep.join([*tool_folders, os.environ["PATH"]])
config.environment["XDG_CACHE_HOME"] = os.path.join(build, "test", "cache")
config.environment["HEDDLE_DEVICE"] = "cpu"
config.environment.update({name: value for name, value in os.environ.items() if name.startswith("HEDDLE_")})
config.available_features.add(config.environment["HEDDLE_DEVICE"])
config.substitutions.append(("%build", build))
config.substitutions.append(("%root", os.path.dirname(config.test_source_root)))
