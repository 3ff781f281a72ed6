"""The robustness set, written out so that people can read and correct its noisy sources."""

from collections.abc import Sequence

from yiming.errors import InputError
from yiming.evaluation.robustness import PERTURBATIONS, perturb
from yiming.evaluation.suites.suite import SuiteItem


def perturb_items(
    items: Sequence[SuiteItem], kinds: Sequence[str] = PERTURBATIONS, seed: int = 0
) -> list[SuiteItem]:
    """The items that some kind of noise can change, each with its noisy sources by kind.

    References stay as they are, and so do noisy sources that an item already has.
    """
    if unknown := [kind for kind in kinds if kind not in PERTURBATIONS]:
        raise InputError(f"unknown kind {unknown[0]!r}; choose from {', '.join(PERTURBATIONS)}")
    perturbed = []
    for item in items:
        sources = {kind: perturb(item.src, item.src_lang, kind, seed, item.terms) for kind in kinds}
        noisy = {kind: source for kind, source in sources.items() if source != item.src}
        if noisy := noisy | item.noisy:
            perturbed.append(
                item.model_copy(update={"noisy": noisy, "honorifics": [], "taboo": []})
            )
    if not perturbed:
        raise InputError("no source has anything to perturb; give sentences, not single words")
    return perturbed
