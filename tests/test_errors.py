from cogvsa.errors import UnknownNameError


def test_swapped_letters_suggest_the_intended_name_first():
    known = ["abnaki", "nark", "bunk", "beak", "bank"]
    assert "Did you mean 'bank' or" in str(UnknownNameError.among("word", "bnak", known))
