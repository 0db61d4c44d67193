import pytest

from tests.czml.cases import MISTAKES, WORKING, verify
from tests.support.shared import corpus, needs_shared

# The second id leaves a reference with nothing to name, which is a fault of its own.
TWO_FAULTS = {"link: id: tower"}


@pytest.mark.parametrize("name", WORKING)
def test_a_working_document_is_verified(name):
    assert verify(WORKING[name]).violations == ()


@pytest.mark.parametrize(("name", "document", "culprit"), MISTAKES, ids=[case[0] for case in MISTAKES])
def test_a_mistake_gives_one_violation_that_names_it(name, document, culprit):
    violations = verify(document).violations
    assert len(violations) == 1 + (name in TWO_FAULTS), violations
    assert culprit in str(violations[0])


@needs_shared
def test_the_corpus_documents_and_mended_mistakes_are_verified():
    documents = [case["czml"] for case in corpus("documents")]
    documents += [case["fixed"] for case in corpus("document-mistakes")]
    assert [violation for document in documents for violation in verify(document).violations] == []


@needs_shared
def test_each_corpus_mistake_is_named_once():
    for case in corpus("document-mistakes"):
        (violation,) = verify(case["czml"]).violations
        assert case["token"] in str(violation), case["id"]
