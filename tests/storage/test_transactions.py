from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection

from storage.transactions import writing

pytestmark = pytest.mark.django_db(transaction=True)


def add_in_another_thread(name):
    def add():
        try:
            with writing():
                User.objects.create(username=name)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(add).result()


def test_a_failed_writer_is_rolled_back_and_gives_up_its_turn():
    with pytest.raises(ZeroDivisionError), writing(), writing():
        User.objects.create(username="lost")
        raise ZeroDivisionError
    add_in_another_thread("kept")
    assert list(User.objects.values_list("username", flat=True)) == ["kept"]


def test_the_wait_for_a_turn_ends_as_sqlites_own_does(monkeypatch):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.05)
    with writing(), pytest.raises(OperationalError, match="locked"):
        add_in_another_thread("late")
