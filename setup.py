"""Package metadata lives in settings.ini; this file hands it to setuptools."""

import re
from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

config = ConfigParser()
config.read("settings.ini", encoding="utf-8")
settings = config["DEFAULT"]


def standing_alone(readme: str) -> str:
    """The README for a package index, where the repository's pictures, pages and make targets are out of reach."""
    text = re.sub(r"(?m)^<!--.*-->\n+|^!\[.*\]\((?!http).*\)\n+", "", readme)
    text = re.sub(r"\[([^][]*)\]\((?!http)[^()]*\)", r"\1", text)
    text = re.sub(r"(?m)^In a clone .*\n+```sh\n[^`]*```\n+|^Install it from the clone.*?\. ", "", text)
    return text.replace("pip install .\n", "")


setup(
    version=settings["version"],
    description=settings["description"],
    long_description=standing_alone(Path("README.md").read_text(encoding="utf-8")),
    long_description_content_type="text/markdown",
    keywords=settings["keywords"],
    author=settings["author"],
    license=settings["license"],
    classifiers=settings["classifiers"].splitlines(),
    python_requires=f">={settings['min_python']}",
    packages=find_packages(include=["section_markov*"]),
    package_data={"section_markov": ["py.typed", "data/*", "data/*/*"]},
    install_requires=settings["requirements"].split(),
    extras_require={name: value.split() for name, value in config["extras"].items() if name not in settings},
    entry_points={group: settings[group].split() for group in ("console_scripts", "spacy_factories")},
)
