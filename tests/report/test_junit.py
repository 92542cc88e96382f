from xml.etree import ElementTree

from tests.report.runs import mixed_run


def test_each_lot_is_a_test_case(project):
    mixed_run(project)

    suite = ElementTree.parse("junit.xml").getroot()

    assert suite.get("tests") == "4"
    assert suite.get("failures") == "1"
    assert suite.get("skipped") == "1"
