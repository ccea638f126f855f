from tests.facts import load
from venuerank.store.users import EVENTS_OF_A_REGULAR, some_regulars


def test_regulars_have_several_events_and_are_named_once(any_workspace):
    def events(user, count=EVENTS_OF_A_REGULAR):
        return [{"user_id": user, "venue_id": "v", "rating": 4}] * count

    load(
        any_workspace,
        checkins=events("cy") + events(None),
        reviews=events("ann", 1) + events("bo") + events("cy"),
    )
    with any_workspace.store.reading() as connection:
        assert (some_regulars(connection, 5), some_regulars(connection, 1)) == (["cy", "bo"], ["cy"])
