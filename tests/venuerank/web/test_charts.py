from datetime import date

from venuerank.web.charts import line_chart


def chart_of(values, levels):
    points = [(date(2025, 1, day), value) for day, value in values.items()]
    return line_chart({"line": points}, levels, str, date.isoformat)


def positions(chart):
    return [[(mark.x, mark.y) for mark in run] for run in chart.lines[0].runs]


def test_points_are_placed_by_date_and_the_line_breaks_at_a_gap():
    assert positions(chart_of({1: 1, 2: 5, 3: None, 5: 2}, (1, 5))) == [[(0, 100), (25, 0)], [(100, 75)]]


def test_levels_that_fall_put_the_first_rank_on_top():
    assert positions(chart_of({1: 1}, (9, 1))) == [[(50, 0)]]


def test_no_values_give_no_chart():
    assert chart_of({}, (1, 5)) is chart_of({1: None}, (1, 5)) is None
