"""The search's statistics, written slowly and with no code in common."""

import numpy as np
from scipy import optimize, stats


def likelihood_ratio(right, covered, positives, total):
    right = right - 0.5
    if right / covered <= positives / total:
        return 0.0
    table = [[right, covered - right], [positives - right, total - positives - covered + right]]
    return stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic


def corrected_quality(right, covered, positives, total, m, location):
    prior = positives / total
    plain = (right + m * prior) / (covered + m)
    if location == -np.inf:
        return plain
    statistic = likelihood_ratio(right, covered, positives, total)
    tail = stats.gumbel_r.sf(statistic, location, 2)
    if statistic == 0 or tail >= 0.5:
        return min(plain, prior)
    target = stats.chi2.isf(2 * tail, 1)
    if target >= statistic:
        return plain
    honest = optimize.brentq(
        lambda p: likelihood_ratio(p, covered, positives, total) - target, covered * prior + 0.5, right
    )
    return (honest + m * prior) / (covered + m)
