from dataclasses import replace

import pytest

from mcpsurfr.extract.html.model import checked, feature_names, shipped


def test_no_two_features_share_a_name():
    _, names = feature_names()
    assert len(set(names)) == len(names)


def test_a_model_that_was_trained_on_other_features_is_refused():
    model = shipped()
    stale = replace(model.first, names=("old", *model.first.names[1:]))
    with pytest.raises(ValueError, match=r"\['kind', 'old'\]"):
        checked(replace(model, first=stale))
