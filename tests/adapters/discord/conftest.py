import pytest


@pytest.fixture
def platform_name():
    return "discord"


@pytest.fixture
def guild(workspace):
    return workspace
