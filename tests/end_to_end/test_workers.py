"""What keeps `tools/dev test` fast: shared backend processes, and no slow environment."""

import pytest

from tests.support.text_models import image
from tests.support.tool import VALID, environment_of
from tests.support.worker import Worker

INPUTS = {"image": image(1, 3, 4, 4)}


def test_next_worker_takes_over_the_process_but_no_file_or_setting():
    with Worker("test", "ort") as first:
        first.run(VALID, INPUTS)
        first.cpu_fallback = True
    with Worker("test", "ort") as second:
        assert (second.process, second.cpu_fallback) == (first.process, False)
        assert [path.name for path in second.folder.iterdir()] == ["log"]
        assert second.run(VALID, INPUTS)[0].shape == (1, 3, 8, 8)


def test_process_is_not_shared_after_a_failure():
    with pytest.raises(KeyError), Worker("test", "ort") as first:
        first.run(VALID, INPUTS)
        raise KeyError
    with Worker("test", "ort") as second:
        assert second.process is None


def test_unmarked_test_cannot_use_a_slow_environment():
    with pytest.raises(pytest.fail.Exception, match="must be marked"):
        environment_of("wine")
