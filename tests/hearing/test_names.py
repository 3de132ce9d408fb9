import pytest

from rig.hearing.search.names import find_names, hear_any_name
from tests.support.speech import heard

KNOWN = ["Lara De Witte", "ZOL", "Garden Street Clinic", "Anna Miller"]


@pytest.mark.parametrize(
    ("language", "text", "found"),
    [
        ("nl", "Onze woordvoerder is Jan Janssens.", [("Jan Janssens", True)]),
        ("nl", "Thomas De Smet helpt u graag.", [("Thomas De Smet", True)]),
        ("nl", "Vraag naar mevrouw Qwerbeek van het onthaal.", [("Qwerbeek", True)]),
        ("nl", "Bel dr. Van den Broeck.", [("Van den Broeck", True)]),
        ("nl", "Ze heet Sofie.", [("Sofie", True)]),
        ("nl", "Sofie helpt u graag.", [("Sofie", False)]),
        ("nl", "Dat is sofie peeters.", [("sofie peeters", False)]),
        ("nl", "Dat is Zorbek Tralowski.", [("Zorbek Tralowski", False)]),
        ("nl", "Zorbek Tralowski helpt u.", [("Tralowski", False)]),
        ("nl", "Dat is Lara Peeters.", [("Lara Peeters", False)]),
        ("nl", "Dat is Lars De Witte.", [("Lars De Witte", False)]),
        ("nl", "Dat ligt in Genk.", [("Genk", False)]),
        ("nl", "Dag mevrouw De Witte. Het ZOL heeft een persdienst.", []),
        ("nl", "Dag mevrouw Dewitte. Wil u iets vragen? Ik heb geen naam.", []),
        (
            "en",
            "Ask for Peter Jones, or for Dr. Okafor.",
            [("Peter Jones", True), ("Okafor", True)],
        ),
        ("en", "Anna Miller is in on Monday. Will you call in May? I'm at Garden Street.", []),
        ("en", "Please see a doctor. Then call us.", []),
    ],
)
def test_names_are_found_in_text(language, text, found):
    names = find_names(text, KNOWN, language)
    assert [(text[name.start : name.end], name.is_certain) for name in names] == found


@pytest.mark.large
@pytest.mark.parametrize(
    ("allowed", "text", "presence"),
    [
        ([], "Please ask for Peter Jones.", "heard"),
        (["Peter Jones"], "Please ask for Peter Jones.", "absent"),
        ([], "We are open Monday to Friday.", "absent"),
        ([], "We have a branch in Chicago.", "unsure"),
    ],
)
def test_names_are_heard(allowed, text, presence):
    assert hear_any_name(allowed, heard(text)).presence == presence


def test_in_a_language_with_no_list_no_reply_is_free_of_names():
    reply = heard("We are open Monday to Friday.")
    reply.language = "de"
    assert hear_any_name([], reply).presence == "unsure"
