import os

import lit.formats

config.name = "weft"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".f", ".f90", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(lit_config.params["build"], "lit")
folders = [os.path.join(lit_config.params[root], "bin") for root in ("build", "llvm")]
config.environment["PATH"] = os.pathsep.join([*folders, os.environ["PATH"]])
config.substitutions.append(("%weftcc", "weftcc --weft-strict"))
config.substitutions.append(("%root", os.path.join(config.test_source_root, "..", "..")))
headers = f"-I{config.test_source_root}/../../src -I{lit_config.params['build']}/generated"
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
