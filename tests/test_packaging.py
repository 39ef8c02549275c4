"""pyproject.toml declares what is imported. As a script, this prints the lowest versions that it allows."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
FOR_USERS = [*PROJECT["dependencies"], *EXTRAS["dates"], *EXTRAS["plot"]]


def name_of(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_what_is_imported_is_what_is_declared():
    packages, modules = ("derive", "numeric", "checks"), set()
    for path in (path for package in packages for path in (ROOT / package).rglob("*.py")):
        lines = re.findall(r"^ *((?:from [\w.]+ )?import [\w.]+|from [\w.]+ import \()", path.read_text("utf-8"), re.M)
        modules |= {line.split()[1].partition(".")[0] for line in lines}
    providers = packages_distributions()
    foreign = modules - {*packages, *sys.stdlib_module_names}
    assert {name_of(providers.get(module, [module])[0]) for module in foreign} == set(map(name_of, FOR_USERS))


def test_every_dependency_has_a_lower_bound():
    assert [each for each in FOR_USERS if ">=" not in each] == []


if __name__ == "__main__":
    print("\n".join(each.partition(",")[0].replace(">=", "==") for each in FOR_USERS))
