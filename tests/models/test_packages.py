"""Plugins as their authors meet them: in packages that pip installed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from oncosift.plugin import assert_conforms

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
TUTORIAL = MANUAL.partition("## Tutorial")[2].partition("\n## ")[0]
FILES = dict(re.findall(r"Write `(.+)`:\n\n```\w+\n((?s:.*?))```", TUTORIAL))
PLUGIN = FILES["oncosift_example/oncosift_example.py"]


@pytest.fixture
def shell(tmp_path):
    """Run a command for which pip installs, offline, into a folder of this test's own."""
    site = str(tmp_path / "site")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": site,
        "PIP_TARGET": site,
        "PIP_NO_INDEX": "1",
        "PIP_NO_DEPS": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one the wrong way round.
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }

    def run(command, fails=False):
        result = subprocess.run(command.split(), env=environment, capture_output=True, text=True)
        assert (result.returncode != 0) == fails, f"{command}\n{result.stdout}{result.stderr}"
        assert "Traceback" not in result.stderr
        return result

    return run


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def install(shell, **sources):
    project = FILES["oncosift_example/pyproject.toml"]
    for name, source in sources.items():
        write(
            {f"{name}/pyproject.toml": re.sub("oncosift.example", name, project), f"{name}/{name}.py": source}
        )
    shell(f"python -m pip install {' '.join(f'./{name}' for name in sources)}")


def test_the_tutorial_builds_the_example_package():
    assert len(FILES) == 3
    assert len(PLUGIN.splitlines()) < 30
    assert {name: (ROOT / "plugins" / name).read_text(encoding="utf-8") for name in FILES} == FILES


def test_the_tutorial_works_word_for_word(shell):
    write(FILES)
    commands = "".join(re.findall(r"```sh\n(.*?)```", TUTORIAL, re.DOTALL)).splitlines()
    printed = {command: shell(command).stdout for command in commands}
    assert "ridge (from oncosift-example" in printed["oncosift models"]
    assert "ridge" in next(text for command, text in printed.items() if command.startswith("oncosift run"))
    scores = pl.read_csv("scores.csv").join(pl.read_csv("cohort.csv"), on="sample_id")
    means = dict(scores.group_by(pl.col("diagnosis") == "cancer").agg(pl.mean("score")).rows())
    assert len(scores) == 200
    assert means[True] > means[False]


def test_the_manuals_model_from_scratch_conforms():
    names = {}
    exec(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)[-1], names)
    assert_conforms(names["MeanGap"]())


def test_broken_packages_are_named_and_stop_nothing_else(shell):
    install(
        shell,
        crashing="import no_such_library",
        misspelt=PLUGIN.replace("def oncosift_models", "def oncosift_model"),
        backward=PLUGIN.replace(
            "    def estimator",
            "    def score(self, *args):\n        return -super().score(*args)\n\n    def estimator",
        ),
    )
    listed = shell("oncosift models")
    assert "ridge (from backward" in listed.stdout
    assert "logistic (from oncosift" in listed.stdout
    assert re.search("crashing.*no_such_library", listed.stderr)
    assert re.search("misspelt.*oncosift_model", listed.stderr)
    assert "FAILED direction" in shell("oncosift models check ridge", fails=True).stdout


def test_two_packages_with_one_model_name_are_both_named(shell):
    install(shell, first=PLUGIN, second=PLUGIN)
    message = shell("oncosift models check ridge", fails=True).stderr
    assert re.search("(first and second|second and first) both provide a model 'ridge'", message)


def test_registering_imports_no_heavy_library():
    code = (
        "import sys; from oncosift.plugin.registry import Registry; assert Registry.discover().entries; "
        "print(*{'sklearn', 'lightgbm', 'xgboost', 'scipy', 'skops'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
