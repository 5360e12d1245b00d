from piiaudit.ui.saved_list import what_sets_apart

ONE = {"size": "80 names", "gap": "gap limit 5", "names": "list a1"}


def test_only_what_differs_is_said():
    looser, other_names = ONE | {"gap": "gap limit 9"}, ONE | {"names": "list b2"}
    assert what_sets_apart(ONE, [ONE]) == ""
    assert what_sets_apart(looser, [ONE, looser, other_names]).endswith(": gap limit 9.")
    assert what_sets_apart(ONE, [ONE, looser, other_names]).endswith(": gap limit 5; list a1.")
    assert what_sets_apart(ONE, [ONE, dict(ONE)]) == "Another has the same set-up."
