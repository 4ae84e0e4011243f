"""Which of a question's rivals may be true answers that training was not told of.

A fifth of the edges are held out. A model that is taught those as false learns them by heart, and then ranks the very
answers that it is tested on last. Both rules here read training edges alone.
"""

import numpy as np

from hats.knowledge.facts import Facts
from hats.knowledge.queries import Queries


def doubtful_rivals(queries: Queries, known: Facts, usual: float) -> np.ndarray:
    """(Q, C). What holds in more than the `usual` share of cases is taken to be a rule with gaps in it."""
    if not known.is_record[queries.candidates].all():  # a record's code of one kind rules the other codes out
        return np.zeros_like(queries.rivals)
    kinds, of_question = np.unique(queries.kinds, return_inverse=True)

    # Nearly every vehicle has a critical event, so one that has none on record may have had any.
    _, edge_kinds, tails = known.both_ways
    has_any = np.zeros((len(known.kind_relations), len(known.types)), bool)
    has_any[edge_kinds, tails] = True
    has_any = has_any[np.ix_(kinds, queries.candidates)]
    missing = ~has_any & (has_any.mean(axis=1, keepdims=True) > usual)

    # Nearly every event of one of its vehicles led to the crash, so one that is not on record probably did too.
    tied = known.ties[queries.heads][:, queries.candidates].toarray() > 1
    true_count, tied_count = (np.bincount(of_question, pairs.sum(axis=1)) for pairs in (tied & ~queries.rivals, tied))
    return missing[of_question] | (tied & (true_count > usual * tied_count)[of_question, None])
