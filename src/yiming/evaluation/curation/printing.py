"""What `curate agree` prints."""

from yiming.evaluation.curation.collecting import CollectedWork
from yiming.evaluation.mos.correlation import figure
from yiming.evaluation.report.headline import preference
from yiming.evaluation.report.terminal import printable, table

_MOST_ROWS = 20


def findings_text(findings: CollectedWork) -> str:
    parts = [f"{findings.translations:,} translations"]
    if findings.ratings:
        parts[0] += (
            f", {findings.ratings:,} ratings\nKrippendorff's alpha: "
            f"{figure(findings.alpha_interval)} interval, {figure(findings.alpha_ordinal)} ordinal"
        )
    if systems := findings.systems:
        names, ratings = [own.name for own in systems], [own.rating for own in systems]
        chances = [own.p_value or 1 for own in systems[1:]]
        parts.append(printable(preference(names, ratings, chances, "a mean rating")))
    sections = {
        ("System", "Sources", "Rating", "p against the first"): [
            [own.name, f"{own.sources:,}", f"{own.rating:.2f}", figure(own.p_value)]
            for own in findings.systems
        ],
        ("Rater", "Shared", "Bias", "Pearson with the others"): [
            [rater.name, f"{rater.shared:,}", f"{rater.bias:+.2f}", figure(rater.correlation)]
            for rater in findings.raters
        ],
        ("Disputed translation", "Ratings"): [
            [
                _short(str(dispute.get("hyp", dispute.get("id", "")))),
                _short(
                    ", ".join(f"{name} {rating:g}" for name, rating in dispute["ratings"].items())
                ),
            ]
            for dispute in findings.disputes
        ],
        ("Faulty source", "Why"): [
            [_short(fault["src"]), _short(f"{fault['faulty_source']} {fault['comment']}")]
            for fault in findings.faulty_sources
        ],
        ("Term", "Rendered as"): [
            [term, ", ".join(f"{form} ×{count}" for form, count in ways.items())]
            for term, ways in findings.terms.items()
        ],
    }
    for heading, rows in sections.items():
        if rows:
            more = len(rows) - _MOST_ROWS
            parts.append(table([heading, *rows[:_MOST_ROWS]]))
            parts[-1] += f"\nand {more:,} more, which --json lists" if more > 0 else ""
    return "\n\n".join(parts)


def _short(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:59]}…"
