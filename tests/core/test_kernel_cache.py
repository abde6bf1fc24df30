import shutil
import subprocess
import sys

from kmeans_core.kernels import compiler

SOURCE = """
from collections import namedtuple
from compiler import kernel

{name} = namedtuple("{name}", "value")

@kernel
def unwrap(box):
    return box.value
"""


def test_an_upgrade_that_renames_a_type_passes_over_the_old_cache(tmp_path):
    shutil.copy(compiler.__file__, tmp_path)
    for name in ("Before", "Afterwards"):
        (tmp_path / "release.py").write_text(SOURCE.format(name=name))
        call = f"import release; assert release.unwrap(release.{name}(7)) == 7"
        subprocess.run([sys.executable, "-c", call], cwd=tmp_path, check=True)
        assert list(tmp_path.rglob("*.nbi"))
