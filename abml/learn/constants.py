"""Every number that shapes the default learner. `make benchmark ONLY=constants` shows what each is worth.

A weight is in log-odds, a scale is a prior standard deviation of weights, and a cost is in log-likelihood.
"""

from dataclasses import dataclass

SEARCHED_CASES = 8_000  # a limit on the work: a longer table is learned from a sample


@dataclass(frozen=True)
class Constants:
    # The reference model: what is believed of the table before it is seen.
    sign_scale: float = 1.15  # of any sign
    many_signs: int = 100  # more columns than this share the variance that so many would have
    tails: float = 1.5  # degrees of freedom: the fewer, the more readily a scale gives way to the cases
    waves: int = 1  # how far the effect of a number may bend
    calibration_scale: float = 0.6  # of the factor by which its log-odds are too bold or too shy

    # Searched rules.
    searching_m: float = 0.02  # per case: with a fixed small m, a long table would give pure slivers
    search_margin: float = 3.0  # a rule's cost, beyond what shuffled labels reach
    spare_cost: float = 2.0  # times that of searching for it: a condition that gains less is left out
    rule_scale: float = 2.5  # of a rule that has paid that
    rules_alone_cost: float = 8.0  # the log of the odds against a few rules being all that there is
    relief: float = 3.0  # so many times that is taken off it, for rules that would explain everything
    convincing: float = 40.0  # rules that gain less than this get no relief; at twice this, all
    proof: float = 6.0  # waived for rules with no mistake, if the labels hold so many times their search

    # The expert.
    trust: float = 0.4  # the log of the odds that they name good signs
    rule_weight: float = 0.6  # the mean weight of their rules; that of each reason by itself starts at 0
    statement_scale: float = 0.3  # of those two means, and of one statement about its mean
    sign_scale_beside_expert: float = 0.75  # less, since they have named what matters
    firmness: float = 5.0  # for an expert whose rules nearly settle a case, weights are so many times larger
    firm_trust: float = -1.5  # the log of the odds on such an expert
    most_covered: float = 0.8  # by `is high` or `is low`: true of nearly all, a value would be neither
    decisive_cases: float = 18.0  # for a rule with no counter-example; then 95% of new ones should be right
    decisive_odds: float = 20.0  # that it is a law, and not just a good sign

    # Projection on a few rules.
    least_cases: int = 600  # on which they must match the reference model; mixed cases make up the number
    price: float = 0.00011  # of a condition, per case
    patience: float = 5.0  # with so many rules for a score, the price has doubled
    trial_price: float = 0.4  # the share of its price for which a rule is tried; to stay, it must earn all
    noise_price: float = 0.4  # added for the whole table, times the probability that it is all noise
    contrary_price: float = 10.0  # the price's multiple for a rule that by itself points the other way
    ridge: float = 0.1  # on a weight, so that related rules share it
