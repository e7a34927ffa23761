import atexit
import os
import shlex
import shutil
import tempfile

import lit.formats

suite = os.path.dirname(__file__)
root = os.path.abspath(os.path.join(suite, "..", ".."))
build = output = lit_config.params["build"]
# Lit does not quote paths, so a checkout whose path needs that is reached from a temporary folder.
if shlex.quote(root + build) != root + build:
    output = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, output)
    suite = shutil.copytree(suite, os.path.join(output, "suite"))
    os.symlink(root, root := os.path.join(output, "root"))
    os.symlink(build, build := os.path.join(output, "build"))

config.name = "weft"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".f", ".f90", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = suite
config.test_exec_root = os.path.join(output, "lit")
folders = [os.path.join(folder, "bin") for folder in (build, lit_config.params["llvm"])]
config.environment["PATH"] = os.pathsep.join([*folders, os.environ["PATH"]])
config.substitutions.append(("%weftcc", "weftcc --weft-strict"))
config.substitutions.append(("%root", root))
headers = f"-I{root}/src -I{build}/generated"
config.substitutions.append(("%build_plugin", f"g++ -std=c++23 -shared -fPIC -Wall -Werror {headers}"))
config.substitutions.append(("%weftfc", "weftfc --weft-strict"))
# Builds the test with the host and with the command before it, and compares what the two print.
for name, host, flags in (("%agrees_with_gfortran", "gfortran -std=legacy", "-J %modules"), ("%agrees", "gcc", "-lm")):
    config.substitutions.append(
        (
            name,
            f"-O2 -ffp-contract=off {flags} -o %t.new && {host} -w -O2 -ffp-contract=off %s {flags} -o %t.old"
            " && %t.old > %t.expected && OMP_NUM_THREADS=3 %t.new | diff %t.expected -",
        )
    )
config.substitutions.append(("%modules", "$(dirname %t)"))
