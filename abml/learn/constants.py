"""The tuned numbers of `learn/`, and the limits on its work.

A weight is in log-odds, a scale is the prior standard deviation of a weight, and costs and prices are in
log-likelihood.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """The default learner's heuristics. They were tuned on benchmarks, and none is derived from a theory.

    `make benchmark ONLY=mechanisms` shows what they are worth.
    """

    # The reference model.
    cuts: float = 1.6  # thresholds on a number, for each unit of the square root of the number of cases
    cases_a_wave: float = 150.0  # a number's effect may bend once, and again at each square times this
    attribute_scale: float = 0.76  # of an attribute's columns
    many_columns: int = 70  # more than this share the variance that so many would have
    tails: float = 5.0  # degrees of freedom of each prior: the fewer, the more readily its scale gives way
    irrelevant_scale: float = 0.25  # the share of that scale for an attribute that by itself tells nothing
    relevant_z: float = 1.3  # standard deviations from chance, at which it has regained half of the rest
    relevant_slope: float = 2.0  # in log-odds for each standard deviation, of the share regained
    tempering: float = 30.0  # divides the evidence for searched rules in the additive model
    calibration_scale: float = 0.4  # of the factor by which the log-odds are too bold or too shy

    # Searched rules.
    searching_m: float = 0.02  # the m-estimate's m for each case: a fixed m gives a long table tiny rules
    length_power: float = 0.82  # how the best statistic by chance grows with a rule's length
    search_margin: float = 3.0  # a rule's cost, beyond what chance reaches
    spare_cost: float = 2.0  # times that of searching for it: a condition that gains less is left out
    rounding: float = 1.0  # what a round threshold may lose against the likeliest one
    case_influence: float = 3.5  # the most that a case counts in placing a threshold: its label may be wrong
    many_values: int = 6  # a category with so many is also searched for sets of them
    set_weight: float = 2.0  # a guess at such a set's weight, by which its values are ranked
    rule_scale: float = 2.5  # of a rule that has paid its cost
    rules_alone_cost: float = 8.0  # the log of the odds against a few rules being all that there is
    one_rule_discount: float = 16.0  # taken off that, over the square of their number
    one_rule_gain: float = 25.0  # they must gain and leave so much for any of it; twice this, for all
    flawless_evidence: float = 6.0  # times their search: on so much, rules with no mistake stand alone
    rare_weight: float = 2.0  # the least for a rule from a long table's second search
    fewest_mended: int = 5  # answers in a long table, for which a threshold is worth more digits

    # The expert.
    sound_effect: float = 1.3  # the log odds ratio that a sound reason has by itself
    effect_scale: float = 0.7  # of that about its mean, and of an arbitrary reason's about 0
    sound_shares: tuple[float, ...] = (0.05, 0.05, 0.5, 0.95)  # of an expert's reasons; all equally likely
    reason_weight: float = 0.7  # the mean weight of a sound reason, beside all else
    reason_scale: float = 0.5  # of that mean, and of each weight about it
    argued_cost: float = 3.0  # what an argued rule must gain, to be weighed as freely as a searched one
    extend_arguments: bool = True  # whether the learner adds conditions to an argued rule
    most_covered: float = 0.8  # by `is high` or `is low`: true of nearly all, a value would be neither
    support_z: float = 1.28  # one in ten reasons that mean nothing gets so far above chance
    decisive_cases: float = 18.0  # for a rule with no counter-example; then 95% of new ones should be right
    decisive_odds: float = 20.0  # that it is a law, and not just a good sign

    # What the rules are fitted to.
    labels_share: float = 0.5  # of the target, in a large table: the additive model smooths over steps
    labels_cases: float = 125.0  # at so many cases, they have half of that share
    matching: float = 0.32  # how much it counts that each attribute's rules match its effect
    matching_power: float = 0.3  # of the labels' variance, by which that is multiplied
    matched_cases: float = 100.0  # beyond so many, it counts ever less
    ridge: float = 0.2  # on a weight, so that related rules share it
    least_weight: float = 0.1  # of a rule

    # What a rule must gain.
    price: float = 0.09  # for each condition
    price_a_case: float = 0.00016  # added to that for each case
    noise_price: float = 1.0  # added for a table that is surely all noise
    noise_power: int = 3  # of the chance that it is
    size_penalty: float = 0.0003  # times the square of their number, the share by which rules raise the price
    crowding_arguments: float = 12.3  # so many sound ones add half the log of the number of cases to it
    crowding_power: int = 12  # how steeply that sets in
    attribute_price: float = 2.0  # the price's multiple for an attribute's first rule
    familiar_price: float = 0.6  # the same after arguments, if the model without them has the attribute
    newcomer_price: float = 15.0  # and if it does not
    contrary_z: float = 0.8  # a rule that by itself is less far above chance has a direction in doubt
    contrary_price: float = 5.0  # the price's multiple for such a rule
    doubtful_z: float = 2.3  # an attribute that is less far from chance might be noise
    doubtful_slope: float = 5.0  # in log-odds for each standard deviation, of that doubt
    doubtful_price: float = 35.0  # the multiple for its first rule, once the expert has said much
    doubting_arguments: float = 4.5  # so many sound ones bring half of that
    doubting_power: int = 4  # how steeply that sets in
    third_cut_price: float = 0.6  # added for each threshold on an attribute beyond the second
    few_cases_cut_price: float = 3.0  # and this too, on few cases
    third_cut_cases: float = 130.0  # at so many, half of it
    third_cut_power: int = 6  # how steeply that fades
    stated_bonus: float = 1.0  # taken off the price of the first rule that carries a stated one
    card_price: float = 0.3  # the share of the price on a points card
    card_labels: float = 0.3  # the labels' least share in its target

    # Firm rules.
    firm_statistic: float = 4.5  # by which one beats the best by chance; one search in ten has such luck
    firm_z: float = 1.0  # and beside the other rules, its weight is so many standard errors above 0


# Fitting.
MOST_NEWTON_STEPS = 50
LONGEST_STEP = 4.0  # in any case's log-odds: a longer Newton step could swing to and fro
INTERCEPT_RIDGE, INTERCEPT_SCALE = 1e-3, 5.0  # too weak to matter
SEARCHED_RIDGE = 1e-3  # for a rule that has paid for its search, and needs no help from others
PSEUDO_COUNT = 0.01  # keeps a class that has no training case at a small, finite probability
POSTERIOR_TOLERANCE, PROJECTION_TOLERANCE = 0.2, 0.02  # what a further Newton step may still promise
SATURATED_WEIGHT = 4.0  # leaves a rule's cases no curvature, so that a quadratic would take it for idle
EXPLAINING_BONUS = 1e6  # for a rule that carries an argument which no other does: more than any price
CARD_TOLLS = tuple(0.05 * 0.6**turn for turn in range(10))  # for each case, on each condition of a card
CARD_SCALE_RIDGE = 1e-3  # on each weight: just enough to keep a flawless card's scale finite

# The thesis's learner.
SHUFFLES = 20
MOST_SHUFFLED_CASES, FEWEST_SHUFFLED_POSITIVES = 1024, 32  # chance maxima hardly depend on the number
MOST_THESIS_BITS = 1_000_000  # cases times thresholds of one attribute: all thresholds of 1,000 cases
PILAR_RIDGE, PILAR_TOLERANCE = 0.05, 1e-3
PILAR_TURNS = 20  # in which competing classes are weighed against each other

# What a reader can take in, and what would point at a patient.
MOST_LISTED = 30  # values in one set
FEWEST_BEHIND_A_VALUE = 2  # cases, for a value in a set
MOST_HINTS = 3

# Limits on the work.
SEARCHED_CASES = 8_000  # a longer table is learned from a sample
MOST_SECOND_CASES, MOST_SECOND_RULES = 150_000, 10  # in its second search, for each conclusion
MOST_CUTS, MOST_WAVES = 32, 3  # thresholds on a number, and bends in its effect
MOST_COVERING_RULES, MOST_SETS, MOST_RULES = 50, 2, 100  # for a conclusion: searched, sets of values, chosen
CASES_AN_ATTRIBUTE = 6  # a table with fewer is wide, and its attributes alone say little of its rules
ROUNDS, FEW_MOVES = 3, 3  # of taking in rules and refitting; a round of so few changes is the last
HOPELESS_EVIDENCE = 20.0  # so far behind another, a model is not worth polishing
MOST_BASIS_CELLS, MOST_BASIS_CELLS_IN_ALL = 300_000, 1_000_000  # for one conclusion, and for all
MOST_SCREENED = 200  # attributes that a larger table keeps
MOST_CELLS_KEPT = 5_000_000  # in each cache of columns
MOST_ANSWERS_KEPT = 2_000  # cases times scores, in a fold whose work is kept for the next argument
MOST_HINTED_CASES = 16_000  # for telling whether a reason is just what a hint would give
MOST_SWEPT_CASES, MOST_SWEPT_LEVELS = 500, 40  # for finding the directions of a condition
MOST_COPIES = 2_000_000  # of all cases together, from whole weights
WORDS_FOR_THREADS = 5_000  # in a smaller encoding a fit is mostly Python, and threads would only wait
MANY_VALUES = 12  # a column with more is checked for being an id or free text
