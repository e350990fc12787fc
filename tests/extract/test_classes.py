import re

import turbohtml

from mcpsurfr.extract.html.classes import Classes

PAGE = '<p class="Note wide">a</p><p class="notes">b</p><p class="x\tnote">c</p><p class="">d</p>'


def test_a_pattern_sees_each_class_in_lower_case_and_between_spaces():
    classes = Classes(turbohtml.parse(PAGE))
    assert sorted(p.text for p in classes.matching(re.compile(" note "))) == ["a", "c"]
    assert sorted(p.text for p in classes.matching(re.compile("note|wide"))) == ["a", "b", "c"]
    assert classes.matching(re.compile("tip")) == []


def test_selectors_that_name_a_missing_class_are_left_out():
    classes = Classes(turbohtml.parse(PAGE))
    assert classes.possible((".Note", "p.tip", ".wide > .tip", "pre b")) == ".Note, pre b"
    assert classes.possible((".tip",)) == ""
