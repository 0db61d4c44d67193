import pytest

from team import roles


@pytest.fixture
def member(person):
    return person("member")


@pytest.fixture
def other(person):
    return person("other")


@pytest.fixture
def reviewer(person):
    return person("reviewer", roles.REVIEWER)
