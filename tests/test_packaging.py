import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = ("src/oncosift", "plugins/oncosift_models", "sql/oncosift_sql")


def test_the_wheel_built_from_the_sdist_has_the_whole_product_and_no_stray_cohort():
    for folder in SOURCES:
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    product = {
        str(file.relative_to(Path(each).parent)) for each in SOURCES for file in Path(each).rglob("*.*")
    }
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, ".")
    for stray in (
        "patients.csv",
        "src/oncosift/patients.xlsx",
        "src/oncosift/reporting/templates/patients.csv",
    ):
        Path(stray).write_text("id,result")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], check=True, capture_output=True)
    with tarfile.open(next(Path("dist").glob("*.tar.gz"))) as sdist:
        assert [name for name in sdist.getnames() if "patients" in name] == []
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if "dist-info" not in name} == product
