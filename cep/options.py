"""The rules' thresholds. A rule file names one as `${campaign.accounts}`."""

from pydantic import Field

from venuedata.options import Options

LONGEST_WINDOW_DAYS = 90


class CampaignOptions(Options):
    """A burst of one-sided ratings from first-time accounts. It is discounted."""

    accounts: int = Field(default=6, ge=2)
    """The fewest first-time accounts that make a campaign."""
    times_usual: float = Field(default=3.0, gt=1)
    """How many times the venue's usual number of such ratings the burst must reach."""
    deviations: float = Field(default=6.0, gt=0)
    """How many standard deviations above that usual number it must be."""


class CopiesOptions(Options):
    """The same or nearly the same text, posted again. The copies are discounted and the original is kept."""

    postings: int = Field(default=3, ge=2)
    """How many postings, the original included, make copies. A short text needs two more."""
    similarity: float = Field(default=0.55, ge=0.3, le=1)
    """The share of their letter sequences that two texts must have in common."""
    letters: int = Field(default=40, ge=10)
    """A text with fewer letters is a stock phrase, and never a copy."""


class SpreeOptions(Options):
    """One account reviewing implausibly many venues. Its reviews are discounted."""

    venues_in_hour: int = Field(default=15, ge=2)
    """This many venues within an hour make a spree."""
    venues_in_day: int = Field(default=25, ge=2)
    """So do this many within 24 hours."""


class TravelOptions(Options):
    """Check-ins too far apart for the time between them. The later one is discounted."""

    km_per_hour: float = Field(default=1000.0, gt=0)
    """Nobody travels faster than this."""
    km: float = Field(default=50.0, gt=0)
    """Shorter hops are let pass, since people check in late and places are pinned wrongly."""


class TrendingOptions(Options):
    """A rise in check-ins and reviews against the venue's own baseline."""

    days: int = Field(default=14, ge=1, le=LONGEST_WINDOW_DAYS)
    """The length of the window."""
    visitors: int = Field(default=6, ge=1)
    """The fewest different people who make a trend."""
    times_usual: float = Field(default=2.0, gt=1)
    """How many times its usual visits the venue must reach."""
    deviations: float = Field(default=3.5, gt=0)
    """How many standard deviations above its usual visits it must be."""


class FallOptions(Options):
    """A fall in a venue's ratings."""

    days: int = Field(default=30, ge=1, le=LONGEST_WINDOW_DAYS)
    """The length of the window."""
    ratings: int = Field(default=5, ge=1)
    """The fewest people whose ratings make a fall."""
    stars: float = Field(default=1.0, gt=0)
    """How far their mean must be below the venue's usual rating."""


class IllnessOptions(Options):
    """Reports of illness or pests."""

    days: int = Field(default=10, ge=1, le=LONGEST_WINDOW_DAYS)
    """The length of the window."""
    reports: int = Field(default=3, ge=1)
    """How many different people must report it."""


class QuietOptions(Options):
    """A busy venue with no new reviews or check-ins."""

    days: int = Field(default=14, ge=1, le=LONGEST_WINDOW_DAYS)
    """A silence is judged after this many days, and again after twice as many."""
    missed: float = Field(default=12.0, gt=0)
    """How many events the venue would usually have had in that time."""


class RuleOptions(Options):
    """The event rules. Your own go in the home's `rules` folder."""

    off: list[str] = Field(default=[], examples=[["quiet", "travel"]])
    """The names of rules that do not run. Their signals and flags go at the next run."""
    campaign: CampaignOptions = CampaignOptions()
    copies: CopiesOptions = CopiesOptions()
    spree: SpreeOptions = SpreeOptions()
    travel: TravelOptions = TravelOptions()
    trending: TrendingOptions = TrendingOptions()
    fall: FallOptions = FallOptions()
    illness: IllnessOptions = IllnessOptions()
    quiet: QuietOptions = QuietOptions()
