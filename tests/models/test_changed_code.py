"""A saved model of a method without a revision lasts as long as the method's code."""

import shutil
import sys
from pathlib import Path

import pytest

from benchkit import InputError, fit_model, load_model
from benchkit._plugins.registry import Registry

from ..engine.plugin_files import edit, write
from ..methods.small import blocks
from .test_released_models import FOLDER


@pytest.fixture(params=["a file", "a package"])
def plugins(request, monkeypatch):
    """Saves a model, and returns what loading it takes."""
    write("own/helper.py", "SHIFT = 0")
    shutil.copy(FOLDER / "plugin.py", "own/mine.py")
    source = "helper" if request.param == "a file" else ".helper"
    edit("own/mine.py", "import benchkit\n", f"import benchkit\nfrom {source} import SHIFT\n")
    if request.param == "a file":
        given = "own/mine.py"
        cls = Registry([given]).find("method", "centred")
    else:
        write("own/__init__.py", "")
        monkeypatch.syspath_prepend(Path.cwd())
        given = cls = __import__("own.mine").mine.Centred
    fit_model(cls(), blocks()).save("m")
    yield [given]
    for name in ("own", "own.mine", "own.helper"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("change", [("mine", "- self.mean", "+ self.mean"), ("helper", "0", "1")])
def test_an_edit_is_refused(plugins, change):
    edit(f"own/{change[0]}.py", *change[1:])
    with pytest.raises(InputError, match="the code of centred has changed since m was fitted"):
        load_model("m", plugins)


def test_a_comment_is_no_edit(plugins):
    edit("own/helper.py", "0", "0  # for now")
    assert load_model("m", plugins).embed(blocks()).vectors.shape == (60, 24)


def test_an_older_file_cannot_tell_and_says_so():
    with pytest.warns(UserWarning, match="does not say what code fitted it"):
        load_model(FOLDER / "centred.model", [FOLDER / "plugin.py"])
