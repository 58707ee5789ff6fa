import os
from dataclasses import fields

import pytest
from hypothesis import HealthCheck, settings

from section_markov._jit import compile_from_now_on
from section_markov.documents import Section

# The same cases on every run, and no failure because a machine is slow or a kernel is compiling.
settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")
os.environ["SECTION_MARKOV_MIRROR"] = "no-downloads://in-tests"
# Most tests are small jobs, which would otherwise never reach a kernel.
compile_from_now_on()


def _every_field(section):
    return [getattr(section, field.name) for field in fields(section)]


# For users, `==` leaves out headings, parts, codes, paths and speakers. The tests compare everything.
Section.__eq__ = lambda one, other: isinstance(other, Section) and _every_field(one) == _every_field(other)


def pytest_configure(config):
    config.addinivalue_line("markers", "corpora: needs the public corpora, in the folder SECTION_MARKOV_DATA")
    config.addinivalue_line(
        "markers", "slow: runs a notebook or an experiment, and is left to `make test-book`"
    )
    config.addinivalue_line("markers", "reads_corpora: a notebook that uses the corpora if they are there")
    config.addinivalue_line("markers", "encoder: needs PyTorch, and is run by `make test-encoder`")


def pytest_runtest_setup(item):
    if item.get_closest_marker("corpora") and not os.environ.get("SECTION_MARKOV_DATA"):
        pytest.skip("needs the corpora: set SECTION_MARKOV_DATA to the folder that holds them")
