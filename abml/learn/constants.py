"""Every number that shapes the default learner. `make benchmark ONLY=constants` shows what each is worth.

A weight is in log-odds, a scale is a prior standard deviation of weights, and a cost is in log-likelihood.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    # The reference model: what is believed before the table is seen.
    sign_scale: float = 0.8  # of any sign of the table
    sign_scale_beside_expert: float = 0.5  # the same, if the expert has named what matters
    rule_scale: float = 2.5  # of a searched rule that has paid for its search
    tails: float = 2.0  # degrees of freedom: the fewer, the more readily a scale gives way to the table
    waves: int = 1  # how far the effect of a number may bend
    search_margin: float = 3.0  # the cost of a searched rule, beyond what shuffled labels reach
    rules_alone_cost: float = 8.0  # the log of the odds against a table in which a few rules are all
    proof: float = (
        5.0  # that is waived for rules without a mistake, if the labels hold so many times their cost
    )

    # What a trusted expert is believed to say.
    rule_weight: float = 0.8  # the mean weight of their rules
    reason_weight: float = 0.2  # and of each reason by itself
    statement_scale: float = 0.3  # of those two means, and of one statement about its mean
    firmness: float = 4.0  # all three are so many times larger for an expert whose rules nearly settle a case
    firmness_cost: float = 1.5  # the log of the odds against such an expert

    # Projection on a few rules.
    least_cases: int = (
        600  # on which the rules must match the reference model; mixed cases make up the number
    )
    price: float = 0.00012  # of a condition, per case
    patience: float = 6.0  # with so many rules for a conclusion, the price has doubled
    noise_price: float = 0.25  # added to that for the whole table, times the probability that it is all noise
    contrary_price: float = 10.0  # its multiple for a sign that by itself points the other way
    ridge: float = 0.1  # on a weight, so that related rules share it

    # A rule's quality, and when an argued rule with no counter-example is decisive.
    hindsight: float = 0.3  # how far a case's own label counts towards the quality of a rule that covers it
    decisive_cases: float = (
        18.0  # that it covers, none of them picked; with so many, 95% of new ones are right
    )
    decisive_odds: float = 20.0  # that it is a law, and not just a good sign

    # The search.
    searching_m: float = 0.02  # per case: with a fixed small m, a long table would give pure slivers
    most_covered: float = 0.8  # by `is high` or `is low`: true of nearly all, a value would be neither
