"""These tests run with the build's python/ on PYTHONPATH, and the build itself on PATH."""

import pytest


@pytest.fixture(autouse=True)
def work_in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
