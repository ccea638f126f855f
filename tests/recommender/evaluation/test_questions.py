from recommender.evaluation.questions import COLD, NEW_VENUES, NEXT_VISIT, WARM, ask
from recommender.history import History, users_of
from venuedata.snapshot import PLACED_VENUES, Snapshot
from venuedata.tables import CHECKINS, REVIEWS, frame

VENUES = frame(PLACED_VENUES, ({"venue_id": name, "lat": n, "lon": n} for n, name in enumerate("abcd")))


def asked(earlier, later, most=100):
    """Events are (user, venue, time), which is a check-in, or (user, venue, time, stars)."""

    def snapshot(events):
        rows = [dict(zip(("user_id", "venue_id", "time", "rating"), event, strict=False)) for event in events]
        checkins = ({**row, "precision": "second"} for row in rows if "rating" not in row)
        return Snapshot(
            VENUES, frame(REVIEWS, (row for row in rows if "rating" in row)), frame(CHECKINS, checkins)
        )

    return ask(
        History.of(snapshot(earlier)), History.of(snapshot(later), users_of(snapshot(earlier + later))), most
    )


def test_only_liked_new_venues_are_wanted_and_cold_users_stand_apart():
    later = [("ann", "a", None, 5), ("ann", "b", None, 5), ("ann", "c", None, 1), ("bob", "d", None, 4)]
    questions = asked([("ann", "a", None)], [*later, (None, "b", None, 5)])
    assert {
        key: [(each.query.user_id, each.wanted) for each in found] for key, found in questions.items()
    } == {
        (NEW_VENUES, WARM): [("ann", {1})],
        (NEW_VENUES, COLD): [("bob", {3})],
    }


def test_a_question_knows_only_what_came_before_its_visit():
    later = [("ann", "b", 200), ("ann", "c", 300), ("ann", "d", 300)]
    first, second, third = (each.query for each in asked([("ann", "a", 100)], later)[NEXT_VISIT, WARM])
    assert (first.at, first.near, first.recent, first.revisits) == (200, (0, 0), (), False)
    assert second == third
    assert (second.near, [visit.venue_id for visit in second.recent]) == ((1, 1), ["b"])


def test_a_review_does_not_tell_the_hour_of_the_visit():
    (question,) = asked([("ann", "a", 100)], [("ann", "b", 200, 5)])[NEXT_VISIT, WARM]
    assert (question.query.at, question.query.near) == (None, None)


def test_where_people_return_so_may_the_list():
    questions = asked([("ann", "a", 100)], [("ann", "a", 200 + n) for n in range(9)], most=4)
    assert list(questions) == [(NEXT_VISIT, WARM)]
    assert [(each.query.revisits, each.wanted) for each in questions[NEXT_VISIT, WARM]] == [(True, {0})] * 4
