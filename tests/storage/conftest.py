import pytest
from sqlmodel import Session


@pytest.fixture
def db(database):
    with Session(database.engine, expire_on_commit=False) as db:
        yield db
